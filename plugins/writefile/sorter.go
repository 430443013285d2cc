package writefile

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Rows are sorted by group a run at a time. Reading holds one frame of each run, so about a thousandth of the table.
const (
	runBytes   = 32 << 20
	frameBytes = 32 << 10
)

// groupSorter takes rows in any order, and gives them back a group at a time, each in the order that they came.
type groupSorter struct {
	schema    table.Schema // with the most places that any decimal has, so that every file gets the same
	numbered  table.Schema // and last, the group
	held      []*table.Batch
	heldBytes int
	spilled   place.Copies
	runs      []*run
}

// run is rows in the order of their groups.
type run struct {
	rest   *table.Batch
	frames io.Reader // nil once they have all been read
}

func newGroupSorter(schema table.Schema) *groupSorter {
	return &groupSorter{schema: slices.Clone(schema), numbered: append(slices.Clone(schema), table.Field{Type: table.Int})}
}

func (s *groupSorter) close() { s.spilled.Close() }

func (s *groupSorter) add(batch *table.Batch, groups []int32) error {
	for i, cells := range batch.Columns() {
		for cells.Type().IsList() {
			cells = cells.Elems().Slice(int(cells.Offsets()[0]), int(cells.Offsets()[cells.Len()]))
		}
		_, scales, _ := cells.Decimals()
		for row, scale := range scales {
			if !cells.IsNull(row) {
				s.schema[i].Scale = max(s.schema[i].Scale, scale)
			}
		}
	}
	numbers := make([]int64, len(groups))
	for row, group := range groups {
		numbers[row] = int64(group)
	}
	batch = table.NewBatch(s.numbered, append(slices.Clip(batch.Columns()), table.NewInts(table.Int, numbers, nil)), batch.Len())
	s.held, s.heldBytes = append(s.held, batch), s.heldBytes+batch.Size()
	if s.heldBytes < runBytes {
		return nil
	}
	rows, order := s.sortHeld()
	kept, err := s.spilled.Add(func(fresh func() io.Writer) error {
		out := bufio.NewWriterSize(fresh(), 256<<10)
		for frame := range slices.Chunk(order, max(1, len(order)*frameBytes/rows.Size())) {
			if _, err := arrowio.Write(out, rows.Take(frame)); err != nil {
				return err
			}
		}
		return cmp.Or(arrowio.WriteEnd(out), out.Flush())
	})
	if err != nil {
		return err
	}
	frames, err := kept.Open()
	s.runs = append(s.runs, &run{rest: table.Concat(s.numbered), frames: frames})
	return err
}

func groupsOf(batch *table.Batch) []int64 { return batch.Column(len(batch.Columns()) - 1).Ints() }

// sortHeld is a counting sort.
func (s *groupSorter) sortHeld() (rows *table.Batch, order []int32) {
	rows = table.Concat(s.numbered, s.held...)
	s.held, s.heldBytes = nil, 0
	starts, order := make([]int32, mostGroups+1), make([]int32, rows.Len())
	for _, group := range groupsOf(rows) {
		starts[group+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for row, group := range groupsOf(rows) {
		order[starts[group]] = int32(row)
		starts[group]++
	}
	return rows, order
}

func (s *groupSorter) finish() {
	rows, order := s.sortHeld()
	s.runs = append(s.runs, &run{rest: rows.Take(order)})
}

// group must be called for each in turn, and its rows read to their end.
func (s *groupSorter) group(number int64) table.Reader { return &groupReader{s, number, s.runs} }

type groupReader struct {
	of     *groupSorter
	number int64
	runs   []*run
}

func (g *groupReader) Schema() table.Schema { return g.of.schema }

func (g *groupReader) Next() (*table.Batch, error) {
	const mostRows = 1 << 13
	for len(g.runs) > 0 {
		r := g.runs[0]
		if r.rest.Len() == 0 && r.frames != nil {
			next, err := arrowio.Read(r.frames, g.of.numbered)
			if errors.Is(err, io.EOF) {
				r.frames = nil
				continue
			} else if err != nil {
				return nil, sdk.Failf("io", "cannot read spilled rows back: %v", err)
			}
			r.rest = next
		}
		end, _ := slices.BinarySearch(groupsOf(r.rest), g.number+1)
		if end = min(end, mostRows); end == 0 {
			g.runs = g.runs[1:]
			continue
		}
		rows := r.rest.Slice(0, end)
		r.rest = r.rest.Slice(end, r.rest.Len())
		return rows.WithColumns(g.of.schema, rows.Columns()[:len(g.of.schema)]), nil
	}
	return nil, io.EOF
}
