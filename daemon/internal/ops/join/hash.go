package join

import (
	"cmp"
	"slices"

	"github.com/weft/weft/sdk/table"
)

// hashTable is rows of the build side, indexed by their keys.
type hashTable struct {
	side        *side
	built       keyed
	builtSize   rowSize
	index       *table.Index
	matchedKeys keyMarks
	out         *output
}

func newHashTable(build *side, built keyed, out *output) *hashTable {
	index := table.NewIndex(built.keys...)
	return &hashTable{build, built, rowSizeOf(built.rows), index, make(keyMarks, index.Len()), out}
}

// keyMarks grows, since an index numbers the matches of a number among texts past its own keys.
type keyMarks []bool

// mark reports whether the key was marked before.
func (m *keyMarks) mark(key int32) (before bool) {
	if int(key) >= len(*m) {
		*m = append(*m, make([]bool, int(key)+1-len(*m))...)
	}
	before, (*m)[key] = (*m)[key], true
	return before
}

// hasUniqueKeys reports whether every built row has a key of its own.
func (h *hashTable) hasUniqueKeys() bool { return h.index.Len() == h.built.rows.Len() }

// pairs is the output for one batch of the probing side: each of its rows with its matches, in the build side's order.
type pairs struct {
	table  *hashTable
	probed *table.Batch
	found  []int32 // each row's key in the index, or alone, or dropped
	limit  int
	row    int // the first that is not done
	match  int // and how many of its matches are
}

// What may become of a row that has no match.
const alone, dropped = -1, -2

// probe may be called from several goroutines.
func (h *hashTable) probe(k keyed, keepUnmatched bool) *pairs {
	p := &pairs{table: h, probed: k.rows, found: h.index.Find(k.keys...), limit: h.batchLimit(k.rows)}
	for row := 0; !keepUnmatched && row < len(p.found); row++ {
		p.found[row] += p.found[row] >> 31 // turns alone into dropped, with no branch to mispredict
	}
	return p
}

// batchLimit lets a probing batch come out whole as a rule, while a long cell that is matched often cannot swell one
// without bound.
func (h *hashTable) batchLimit(probed *table.Batch) int {
	return rowsPerBatch(rowSizeOf(probed), h.builtSize)
}

func rowsPerBatch(a, b rowSize) int {
	const usual, worst = 4 * table.BatchBytes, 32 * table.BatchBytes
	return max(1, min(usual/(a.mean+b.mean), worst/(a.most+b.most)))
}

// next returns nil after the last batch.
func (p *pairs) next() (*table.Batch, error) {
	room := min(p.limit, len(p.found)-p.row)
	probeRows, buildRows := make([]int32, 0, room), make([]int32, 0, room)
	if keys := int32(p.table.index.Len()); p.table.hasUniqueKeys() && p.match == 0 {
		// A key's number is then its row.
		for ; p.row < len(p.found) && len(probeRows) < p.limit && p.found[p.row] < keys; p.row++ {
			if key := p.found[p.row]; key != dropped {
				probeRows, buildRows = append(probeRows, int32(p.row)), append(buildRows, key)
			}
		}
	}
	for p.row < len(p.found) && len(probeRows) < p.limit {
		key := p.found[p.row]
		if key == alone {
			probeRows, buildRows = append(probeRows, int32(p.row)), append(buildRows, -1)
		}
		matches := p.table.index.Rows(key)
		for ; p.match < len(matches) && len(probeRows) < p.limit; p.match++ {
			probeRows, buildRows = append(probeRows, int32(p.row)), append(buildRows, matches[p.match])
		}
		if p.match == len(matches) {
			p.row, p.match = p.row+1, 0
		}
	}
	if len(probeRows) == 0 {
		return nil, nil
	}
	return p.table.rows(selection{p.probed, probeRows}, buildRows)
}

func (p *pairs) writeTo(out table.Writer) error {
	for {
		batch, err := p.next()
		if batch == nil {
			return err
		}
		if err := out.Write(batch); err != nil {
			return err
		}
	}
}

func (h *hashTable) rows(probed selection, buildRows []int32) (*table.Batch, error) {
	if h.side.name == leftSide {
		return h.out.rows(selection{h.built.rows, buildRows}, probed)
	}
	return h.out.rows(probed, selection{h.built.rows, buildRows})
}

// finish counts the built rows that nothing matched, and writes them if the join keeps them.
// noRows has the probing side's columns.
func (h *hashTable) finish(noRows *table.Batch, out table.Writer) error {
	matchedRows := make([]bool, h.built.rows.Len())
	for key, matched := range h.matchedKeys {
		for _, row := range h.index.Rows(int32(key)) {
			matchedRows[row] = matchedRows[row] || matched
		}
	}
	var kept []int32
	for row, matched := range matchedRows {
		if matched {
			continue
		}
		if h.side.unmatched.add(h.built.keys, row); h.side.keepsUnmatched {
			kept = append(kept, int32(row))
		}
	}
	for rows := range slices.Chunk(kept, h.batchLimit(noRows)) {
		batch, err := h.rows(selection{noRows, slices.Repeat([]int32{-1}, len(rows))}, rows)
		if err != nil {
			return err
		}
		if err := out.Write(batch); err != nil {
			return err
		}
	}
	return nil
}

// prober joins one batch of the probing side at a time, beside others like it.
type prober struct {
	side  *side
	table *hashTable
	count *memoryPairCount

	keyed    keyed
	firstRow int64
	fresh    bool // it was not held, so it has yet to be given its keys and noted
	pairs    *pairs
	first    *table.Batch
}

func (p *prober) Take() (err error) {
	var held bool
	if p.keyed, held = p.side.takeHeld(); !held {
		p.side.claim.Release()
		p.keyed.rows, p.firstRow, err = p.side.take()
	}
	p.fresh = !held
	return err
}

// Work makes only the first batch of output, which is usually all of it, so that many matches take no more memory.
func (p *prober) Work() (err error) {
	if p.fresh {
		if p.keyed, err = p.side.withKeys(p.keyed.rows, p.firstRow); err != nil {
			return err
		}
	}
	p.pairs = p.table.probe(p.keyed, p.side.keepsUnmatched)
	p.first, err = p.pairs.next()
	return err
}

func (p *prober) Hand() error {
	if p.fresh {
		if err := cmp.Or(p.side.repeats.note(p.keyed.keys), p.count.note(p.keyed, p.pairs.found)); err != nil {
			return err
		}
	}
	for row, key := range p.pairs.found {
		if key >= 0 {
			p.table.matchedKeys.mark(key)
		} else {
			p.side.unmatched.add(p.keyed.keys, row)
		}
	}
	if p.first == nil {
		return nil
	}
	if err := p.table.out.port.Write(p.first); err != nil {
		return err
	}
	return p.pairs.writeTo(p.table.out.port)
}

// rowSize is the bytes that a batch's rows take: on average, and at most. Neither is 0.
type rowSize struct{ mean, most int }

func rowSizeOf(batch *table.Batch) rowSize {
	size := rowSize{mean: 1 + batch.Size()/max(1, batch.Len())}
	size.most = size.mean
	for _, column := range batch.Columns() {
		longest := int32(0)
		for i, offsets := 1, column.Offsets(); i < len(offsets); i++ {
			longest = max(longest, offsets[i]-offsets[i-1])
		}
		size.most += int(longest)
	}
	return size
}
