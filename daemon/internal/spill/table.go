package spill

import (
	"math"
	"slices"
	"sort"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// A page is cut at whichever of these comes first. It is what must be read to get one cell.
const pageRows, pageBytes = 64, 2 << 10

// Table holds columns on disk in small pages, so that any cell can be fetched with one read. Once all its rows are
// written, several goroutines may read it.
type Table struct {
	schema table.Schema
	rows   int
	file   File
	codec  cellCodec
	pages  [][]page // for each column
}

type page struct {
	from     int64
	size     uint32
	firstRow int32
}

// NewTable starts an empty table. Close it when done.
func NewTable(schema table.Schema) *Table {
	return &Table{schema: schema, pages: make([][]page, len(schema)), codec: cellCodec{numbers: map[table.Style]uint64{}}}
}

// Write adds rows, with their styles.
func (t *Table) Write(batch *table.Batch) error {
	if t.rows+batch.Len() > math.MaxInt32 {
		return sdk.Failf("tooLarge", "a table to look rows up in can have at most %d rows; use a join", math.MaxInt32)
	}
	var encoded []byte
	for i, cells := range batch.Columns() {
		for row := 0; row < batch.Len(); {
			start, first := len(encoded), row
			for ; row < batch.Len() && row-first < pageRows && len(encoded)-start < pageBytes; row++ {
				encoded = t.codec.append(encoded, cells, row)
			}
			t.pages[i] = append(t.pages[i], page{t.file.size + int64(start), uint32(len(encoded) - start), int32(t.rows + first)})
		}
	}
	t.rows += batch.Len()
	return t.file.append(encoded)
}

// Take is table.Column.Take of one column. It calls grown with the bytes taken so far, which may panic to stop it.
func (t *Table) Take(column int, rows []int32, grown func(bytes int)) (*table.Column, error) {
	typ, pages := t.schema[column].Type, t.pages[column]
	taken, size := table.NewBuilder(typ, len(rows)), 0
	var encoded, rest []byte
	loaded, next := -1, int32(0) // the page in encoded, and the row at which rest starts
	for _, row := range rows {
		if row < 0 {
			taken.Append(table.Value{})
			continue
		}
		at := sort.Search(len(pages), func(i int) bool { return pages[i].firstRow > row }) - 1
		if at != loaded {
			encoded = slices.Grow(encoded[:0], int(pages[at].size))[:pages[at].size]
			if err := t.file.readAt(encoded, pages[at].from); err != nil {
				return nil, err
			}
		}
		if at != loaded || row < next {
			loaded, rest, next = at, encoded, pages[at].firstRow
		}
		for ; next < row; next++ {
			_, _, rest = split(rest)
		}
		size += len(rest)
		rest, next = t.codec.read(taken, typ, rest), next+1
		size -= len(rest)
		grown(size)
	}
	return taken.Finish(), nil
}

// Close removes the rows from disk.
func (t *Table) Close() { t.file.Close() }
