package explain

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk/table"
)

// identities tell which rows of two runs are the same row, where no key does. A row is known by the source's row that it
// began as, and a group by its key. They take 8 bytes for each row of a stage that changes its rows.
type identities struct {
	runs  [2]*Run
	known map[*lineage.Stage][]int64
}

func (x *identities) of(side int, s *lineage.Stage) []int64 {
	if x.known[s] == nil {
		x.known[s] = x.make(side, s)
	}
	return x.known[s]
}

func (x *identities) make(side int, s *lineage.Stage) []int64 {
	if s.IsSource || s.Hides {
		return x.ofSource(side, s)
	}
	first := s.Links[0]
	if first.Groups != nil {
		all, ids := hashRows(first.Groups.Keys(), nil, 0), make([]int64, s.Len())
		for row := 0; row < len(ids) && len(all) > 0; row++ {
			ids[row] = all[first.Row(row)]
		}
		return ids
	}
	if first.KeepsRows() {
		return x.of(side, first.From)
	}
	ids := make([]int64, s.Len())
	for _, l := range slices.Backward(s.Links) {
		from := x.of(side, l.From)
		for row := range ids {
			if own := l.Row(row); own >= 0 {
				ids[row] = from[own]
			}
		}
	}
	return ids
}

// ofSource goes by a column that tells the rows apart in both runs. Without one, it goes by their places if there are as
// many in both, and otherwise by all their cells.
func (x *identities) ofSource(side int, s *lineage.Stage) []int64 {
	const mostTried = 3
	other, salt := x.counterpart(side, s), xxh3.HashString(s.Node)
	if other == nil {
		other, salt = s, 0 // so that a node which was only renamed keeps its rows
	}
	for at, field := range s.Schema()[:min(len(s.Schema()), mostTried)] {
		if (field.Type != table.Int && field.Type != table.Text) || at >= len(other.Schema()) || other.Schema()[at].Name != field.Name {
			continue
		}
		if ids := hashRows(s.Table, []int{at}, salt); areDistinct(ids) && areDistinct(hashRows(other.Table, []int{at}, salt)) {
			return ids
		}
	}
	if s.Len() == other.Len() {
		return distinguished(slices.Repeat([]int64{int64(salt)}, s.Len()))
	}
	return distinguished(hashRows(s.Table, nil, salt))
}

// counterpart returns the same plugin's stage in the other run, or nil.
func (x *identities) counterpart(side int, s *lineage.Stage) *lineage.Stage {
	r := x.runs[1-side]
	node := r.nodes[s.Node]
	if node == nil || s.Operation >= len(node.Operations) || node.Operations[s.Operation].Tables["out"].Columns == nil {
		return nil
	}
	return r.stage(place{node, s.Operation, "out"})
}

// hashRows takes nil for all the columns.
func hashRows(rows *lineage.Table, columns []int, salt uint64) []int64 {
	hashes := make([]int64, 0, rows.Len())
	var text []byte
	for _, batch := range rows.Batches() {
		parts := lineage.Keys{Columns: columns}.Of(batch)
		for row := range batch.Len() {
			text = text[:0]
			for _, part := range parts {
				text = part.Value(row).AppendCanonical(text)
				text = append(binary.AppendUvarint(text, uint64(len(text))), byte(oneIf(part.IsNull(row))))
			}
			hashes = append(hashes, int64(xxh3.HashSeed(text, salt)))
		}
	}
	return hashes
}

func areDistinct(ids []int64) bool {
	seen := table.NewKeySet(table.Int)
	seen.Add(table.NewInts(table.Int, ids, nil))
	return seen.Len() == len(ids)
}

// distinguished tells apart, by their order, the rows that began as one.
func distinguished(ids []int64) []int64 {
	seen, apart := table.NewKeySet(table.Int), make([]int64, len(ids))
	numbers := seen.Add(table.NewInts(table.Int, ids, nil))
	counts := make([]uint64, seen.Len())
	for row, number := range numbers {
		apart[row] = ids[row] + int64(counts[number]*0x9e3779b97f4a7c15)
		counts[number]++
	}
	return apart
}

// pair returns, for each of some identities, its place among others, or -1.
func pair(ids, others []int64) []int32 {
	return table.NewIndex(table.NewInts(table.Int, others, nil)).First(table.NewInts(table.Int, ids, nil))
}

// beginning returns the source's row or the group that a row is known by.
func beginning(s *lineage.Stage, row int) (*lineage.Stage, int) {
	for !s.IsSource && !s.Hides && s.Links[0].Groups == nil {
		l := s.Links[slices.IndexFunc(s.Links, func(l lineage.Link) bool { return l.Row(row) >= 0 })]
		s, row = l.From, l.Row(row)
	}
	return s, row
}

func describeRow(s *lineage.Stage, row int) string {
	s, row = beginning(s, row)
	if s.IsSource || s.Hides {
		return s.OriginOf(row).String()
	}
	var key []string
	if l := s.Links[0]; len(l.Groups.Keys().Schema()) > 0 {
		for _, v := range lineage.ValuesAt(l.Groups.Keys().Row(l.Row(row)).Columns(), 0) {
			key = append(key, string(lineage.Show(v)))
		}
		return "the group " + strings.Join(key, ", ")
	}
	return "the total"
}
