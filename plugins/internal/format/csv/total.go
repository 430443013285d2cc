package csv

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
)

// tailRow is one of the last rows, as it is written.
type tailRow struct {
	offset int64
	text   []byte
}

// lastRows must come before [chunk.column], which changes the text.
func (s *surveyor) lastRows() (tail []tailRow) {
	end := len(s.rows) - s.blankTail
	for row := max(end-layout.TailRows, 0); row < end; row++ {
		text := s.rowText(row, s.file.width)
		tail = append(tail, tailRow{s.offsetOf(s.rows[row]), slices.Clone(text[:min(len(text), maxSampleBytes)])})
	}
	return tail
}

// dropTotal ends the rows above a last one that is their total. It takes the outcome of the first pass, since a total
// may lack some of the header's fields, and returns what is left of it.
func (t *Table) dropTotal(ctx context.Context, f *file, outcome error) error {
	tail, offsets, err := f.findTail(outcome)
	if err != nil {
		return err
	}
	at := layout.FindTotal(tail)
	if at < 0 || f.width < 2 || (outcome != nil && at > 0) {
		return outcome
	}
	var sums layout.Sums
	f.footer = offsets[at]
	if _, err := t.run(ctx, f, func(p pass) inorder.Worker { return &adder{pass: p, sums: &sums} }); err != nil {
		return err
	}
	isTotal, doubt := sums.Judge(tail, at)
	if doubt != nil {
		for i := at; i < len(tail); i++ {
			line, err := f.LineAt(offsets[i])
			tail[i].Line = int(line)
			if err != nil {
				return err
			}
		}
		_, doubt = sums.Judge(tail, at)
		return input.Faultf(offsets[at], "%s", doubt.Message)
	}
	if !isTotal {
		f.footer = 0
		return outcome
	}
	f.notes = append(f.notes, layout.TotalSkipped(tail[at]))
	return t.classify(ctx, f, nil)
}

// findTail returns the last rows, or those from a row that is too short if it is among the last.
func (f *file) findTail(outcome error) (tail []layout.Row, offsets []int64, _ error) {
	add := func(text []byte, offset int64) {
		for _, row := range scanRows(text, true, Syntax{}.with(f.Delimiter), 0) {
			tail, offsets = append(tail, row.Row), append(offsets, offset+int64(row.start))
		}
	}
	if outcome == nil {
		for _, row := range f.tail {
			add(row.text, row.offset)
		}
		return tail, offsets, nil
	}
	if fault, ok := errors.AsType[*rowFault](outcome); ok && !fault.inQuotes && fault.Offset > 0 {
		text, _, whole, err := f.head(fault.Offset)
		if err != nil {
			return nil, nil, err
		}
		add(text, fault.Offset)
		if whole && len(tail) > 0 && len(tail) <= layout.TailRows && len(tail[0].Cells) < f.width {
			return tail, offsets, nil
		}
	}
	return nil, nil, outcome
}

// adder is a worker of the pass that adds up the columns.
type adder struct {
	pass
	sums *layout.Sums
}

func (a *adder) Work() error {
	if a.findRows(a.file) != nil {
		return a.file.Changed()
	}
	return nil
}

func (a *adder) Hand() error {
	for at := range a.file.width {
		for _, s := range a.column(at, a.rules.Nulls) {
			a.sums.Add(at, a.cell(s))
		}
	}
	for range a.rows {
		a.sums.EndRow()
	}
	return nil
}
