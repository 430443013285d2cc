package aggregate

import (
	"errors"
	"io"

	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// chunker cuts sorted rows into the chunks that a window's calls need.
type chunker struct {
	*partition
	rows table.Reader

	ahead       int  // rows that must follow a chunk
	least       int  // rows in a chunk, so that carrying some over stays a small part of the work
	wholeGroups bool // a chunk must end with a group
	needsTies   bool

	pending  spill.Pile
	hasEnded bool
	last     *table.Batch // row of the chunk before
	place    int32        // and its place
}

func newChunker(p *partition, rows table.Reader) *chunker {
	k := &chunker{partition: p, rows: rows, least: 1}
	for _, c := range p.calls {
		if k.least = max(k.least, c.N); c.Function == Lead {
			k.ahead = max(k.ahead, c.N)
		}
		k.wholeGroups = k.wholeGroups || (c.Frame == Running && c.holdsRows())
		k.needsTies = k.needsTies || c.Function == Rank || c.Function == DenseRank
	}
	return k
}

func (k *chunker) groupAt(batch *table.Batch, row int) int64 {
	return batch.Column(len(k.input)).Ints()[row]
}

// next returns a chunk, and its rows with those that follow.
func (k *chunker) next() (*chunk, *table.Batch, error) {
	for least := k.least + k.ahead; ; least = 2 * k.pending.Rows {
		for !k.hasEnded && k.pending.Rows < least {
			batch, err := k.rows.Next()
			if k.hasEnded = errors.Is(err, io.EOF); err == nil {
				k.pending.Add(batch)
			} else if !k.hasEnded {
				return nil, nil, err
			}
		}
		if k.pending.Rows == 0 {
			return nil, nil, io.EOF
		}
		rows := k.pending.Whole(k.schema)
		n := k.cutAt(rows)
		if k.pending = (spill.Pile{}); n < rows.Len() {
			k.pending.Add(rows.Slice(n, rows.Len()))
		}
		if n > 0 {
			return k.describe(rows, n), rows, nil
		}
	}
}

func (k *chunker) cutAt(rows *table.Batch) int {
	n := rows.Len()
	if k.hasEnded {
		return n
	}
	if n -= k.ahead; k.wholeGroups {
		for n = min(n, rows.Len()-1); n > 0 && k.groupAt(rows, n-1) == k.groupAt(rows, n); {
			n--
		}
	}
	return n
}

func (k *chunker) describe(rows *table.Batch, n int) *chunk {
	c := &chunk{n: n, groups: k.groupsOf(rows), places: make([]int32, rows.Len())}
	if k.last != nil && k.groupAt(k.last, 0) == k.groupAt(rows, 0) {
		c.places[0] = k.place + 1
	}
	for row := 1; row < rows.Len(); row++ {
		if c.groups[row] == c.groups[row-1] {
			c.places[row] = c.places[row-1] + 1
		}
	}
	if k.needsTies {
		c.ties = k.ties(rows, n)
	}
	k.last, k.place = rows.Slice(n-1, n), c.places[n-1]
	return c
}

// ties has none without an order, since the rows' own then counts.
func (k *chunker) ties(rows *table.Batch, n int) []bool {
	ties := make([]bool, n)
	for i, key := range k.order {
		cells := rows.Column(key.Column)
		order := sorting.NullsLast(cells, false)
		for row := 1; row < n; row++ {
			ties[row] = (i == 0 || ties[row]) && order(row-1, row) == 0
		}
		if k.last != nil {
			across := table.ConcatColumns(cells.Type(), k.last.Column(key.Column), cells.Slice(0, 1))
			ties[0] = (i == 0 || ties[0]) && sorting.NullsLast(across, false)(0, 1) == 0
		}
	}
	return ties
}
