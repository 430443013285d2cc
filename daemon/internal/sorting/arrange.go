package sorting

import (
	"slices"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// To gather a large table's rows in a new order would miss the processor's cache for every cell. So they move twice,
// each time within the cache: first each batch is put in the order of the chunks that its rows will end up in, and then
// each chunk is put together from a slice of every batch, and put in order.
const (
	chunkBytes   = 2 * table.BatchBytes
	mostChunks   = 128
	fewestSliced = 64 // rows, on average
)

// arrangement is a table that gives its rows in a new order, a chunk at a time.
type arrangement struct {
	schema    table.Schema
	rows      int
	chunkRows int
	step      int // rows in a batch
	parts     []arrangedPart
}

type arrangedPart struct {
	rows   *table.Batch
	places []int32 // of each in the new order
	starts []int32 // of each chunk's rows, and the end of the last
}

// arrange takes over the rows of a pile, and gives only the columns of schema, which are its first.
func arrange(pile *spill.Pile, schema table.Schema, order []int32) *arrangement {
	a := &arrangement{schema: schema, rows: len(order), step: pile.RowsPerBatch()}
	a.chunkRows = max(1, pile.Rows/max(1, min(pile.Size/chunkBytes, mostChunks))+1)
	places := slices.Repeat([]int32{int32(a.chunks() * a.chunkRows)}, pile.Rows) // a row that is left out is past the last chunk
	for place, row := range order {
		places[row] = int32(place)
	}
	var groups [][]*table.Batch
	rows := 0
	for _, batch := range pile.Batches {
		if groups == nil || rows >= fewestSliced*max(a.chunks(), fewestSliced) {
			groups, a.parts, rows = append(groups, nil), append(a.parts, arrangedPart{places: places}), 0
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], batch.WithColumns(schema, slices.Clone(batch.Columns()[:len(schema)])))
		rows, places = rows+batch.Len(), places[batch.Len():]
	}
	*pile = spill.Pile{}
	inorder.Each(len(groups), func(i int) {
		a.parts[i].fill(table.Concat(schema, groups[i]...), a)
		groups[i] = nil
	})
	return a
}

func (a *arrangement) chunks() int { return (a.rows + a.chunkRows - 1) / a.chunkRows }

// fill is a counting sort.
func (p *arrangedPart) fill(rows *table.Batch, a *arrangement) {
	places, chunkRows := slices.Clone(p.places[:rows.Len()]), uint32(a.chunkRows)
	starts, order := make([]int32, a.chunks()+3), make([]int32, len(places))
	for _, place := range places {
		starts[uint32(place)/chunkRows+2]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for row, place := range places {
		to := &starts[uint32(place)/chunkRows+1]
		order[*to], p.places[*to] = int32(row), place
		*to++
	}
	p.rows, p.starts = rows.Take(order[:starts[a.chunks()]]), starts
}

// chunk may be called from several goroutines.
func (a *arrangement) chunk(number int) (batches []*table.Batch) {
	first := number * a.chunkRows
	order, slicesOfParts, at := make([]int32, min(a.chunkRows, a.rows-first)), make([]*table.Batch, len(a.parts)), int32(0)
	for i, p := range a.parts {
		start, end := p.starts[number], p.starts[number+1]
		slicesOfParts[i] = p.rows.Slice(int(start), int(end))
		for _, place := range p.places[start:end] {
			order[int(place)-first] = at
			at++
		}
	}
	rows := table.Concat(a.schema, slicesOfParts...)
	for next := range slices.Chunk(order, a.step) {
		batches = append(batches, rows.Take(next))
	}
	return batches
}
