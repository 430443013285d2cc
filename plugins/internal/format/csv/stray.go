package csv

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/internal/stray"
	"github.com/weft/weft/sdk/table"
)

// columnSample is what a few cells of each chunk say of a column. It spares most columns of text a pass of their own.
type columnSample struct {
	cells, withDigits int
	hasCodes          bool // a cell has a digit, but is no number or date
}

func (g *columnSample) add(later columnSample) {
	g.cells, g.withDigits, g.hasCodes = g.cells+later.cells, g.withDigits+later.withDigits, g.hasCodes || later.hasCodes
}

// sample must come before [chunk.column], which changes the text.
func (s *surveyor) sample(at int) {
	const size = 31
	g := columnSample{hasCodes: s.samples[at].hasCodes}
	for i := 0; i < min(size, len(s.rows)) && !g.hasCodes; i++ {
		// The golden ratio keeps the rows from falling in step with a pattern.
		row := i
		if len(s.rows) > size {
			row = int(uint64(uint32(i)*0x9e3779b9) * uint64(len(s.rows)) >> 32)
		}
		if s.lacks(row, at) {
			continue
		}
		text := string(bytes.Trim(s.field(s.rows[row]+int32(at)), `"`))
		if text == "" || slices.Contains(s.rules.Nulls, text) {
			continue
		}
		g.cells++
		if stray.HasDigit(text) {
			g.withDigits++
			// One look for each chunk is enough, and trying every spelling is slow.
			g.hasCodes = g.withDigits == 1 && !s.isValue(text)
		}
	}
	s.samples[at] = g
}

func (p pass) isValue(text string) bool {
	text = strings.TrimSpace(text)
	return cell.Classify(text).Type() != table.Text || (!cell.LooksLikePhone(text) && p.rules.MayBeSpelled(text))
}

// findStrayWords notes the columns that are text only for a few words among numbers or dates.
func (t *Table) findStrayWords(ctx context.Context, given []table.Type) error {
	columnSamples, tallies := make([]columnSample, len(t.schema)), make([]*stray.Tally, len(t.schema))
	for _, f := range t.files {
		for at, target := range f.targets {
			columnSamples[target].add(f.columnSamples[at])
		}
	}
	for at, g := range columnSamples {
		if t.schema[at].Type == table.Text && given[at] == table.Null && !g.hasCodes && 5*g.withDigits > g.cells {
			tallies[at] = &stray.Tally{}
		}
	}
	for _, f := range t.files {
		if !slices.ContainsFunc(f.targets, func(target int) bool { return tallies[target] != nil }) {
			continue
		}
		checksum, err := t.run(ctx, f, func(p pass) inorder.Worker {
			return &tallier{pass: p, totals: tallies, own: make([]stray.Tally, len(f.targets))}
		})
		if err != nil {
			return f.Locate(err)
		}
		if checksum != f.checksum {
			return f.Changed()
		}
	}
	for at, tally := range tallies {
		if tally != nil {
			t.schema[at].StrayWord = tally.Word(t.known[at].StrayWord)
		}
	}
	return nil
}

// tallier is a worker of the pass that counts values and words.
type tallier struct {
	pass
	totals []*stray.Tally // by the table's columns; nil where none is wanted
	own    []stray.Tally  // of the latest chunk, by the file's
}

func (w *tallier) Work() error {
	if w.findRows(w.file) != nil {
		return w.file.Changed()
	}
	for at, target := range w.file.targets {
		w.own[at] = (stray.Tally{})
		if w.totals[target] == nil {
			continue
		}
		for _, s := range w.column(at, w.rules.Nulls) {
			if text := w.cell(s); stray.HasDigit(text) && w.isValue(text) {
				w.own[at].Values++
			} else {
				w.own[at].AddText(text)
			}
			if w.own[at].HasCodes {
				break
			}
		}
	}
	return nil
}

func (w *tallier) Hand() error {
	for at, target := range w.file.targets {
		if total := w.totals[target]; total != nil {
			total.Add(w.own[at])
		}
	}
	return nil
}
