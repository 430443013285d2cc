package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

const examplesShown = 3

// Matching says how well the keys of a join's sides meet.
type Matching struct {
	Left   Side     `json:"left"`
	Right  Side     `json:"right"`
	Advice []Advice `json:"advice"`
}

// Side is one of them.
type Side struct {
	Node         string   `json:"node"`
	Rows         int      `json:"rows"`
	Matched      int      `json:"matched"`
	RepeatedKeys int      `json:"repeatedKeys"`
	Repeated     []string `json:"repeated,omitempty" doc:"The first few of those keys."`
	Unmatched    []string `json:"unmatched,omitempty" doc:"The first few keys that have no match."`
}

// Advice is a change to a key, on both sides, that would make more rows match.
type Advice struct {
	Key      string `json:"key"`
	Function string `json:"function"`
	Matched  int    `json:"matched" doc:"How many left rows would."`
	Part     int    `json:"part" doc:"Which of the keys it is, from 0."`
	Left     string `json:"left" doc:"The key as it would be."`
	Right    string `json:"right"`
}

func (r *Run) matchingOf(join place) *Matching {
	keys := r.keysAt(join)
	if keys == nil {
		return nil
	}
	var sides [2]sideCount
	var rows [2]keyedRows
	for i, k := range keys {
		sides[i] = sideCount{Side: Side{Node: k.Owner, Rows: k.Rows.Len()}, names: k.Names}
		sides[i].repeated.most, sides[i].unmatched.most = examplesShown, examplesShown
		rows[i] = allKeys(k.Rows.Reader())
	}
	lineage.Must(0, r.byKey(rows, func(parts [2]*table.Batch) {
		indexes := [2]*table.Index{table.NewIndex(rows[0].keysOf(parts[0])...), table.NewIndex(rows[1].keysOf(parts[1])...)}
		for i, part := range parts {
			sides[i].add(rows[i].keysOf(part), spill.Positions(part), indexes[i], indexes[1-i])
		}
	}))
	m := &Matching{Left: sides[0].total(), Right: sides[1].total(), Advice: []Advice{}}
	for part := 0; part < len(keys[0].Names) && m.Left.Matched < m.Left.Rows; part++ {
		best := m.Left.Matched
		advise := func(function, expression string, matched int) {
			m.Advice = append(m.Advice, Advice{
				keys[0].Names[part], function, matched, part, r.changedKey(join, 0, part, expression), r.changedKey(join, 1, part, expression),
			})
		}
		if keys[0].Rows.Schema()[part].Type != table.Text && keys[1].Rows.Schema()[part].Type != table.Text {
			continue // numbers and dates have no spaces, case or leading zeros
		}
		for _, change := range [][2]string{{"TRIM", "trim(k)"}, {"LOWER", "lower(k)"}, {"toNumber", "try(toText(toNumber(k)), toText(k))"}} {
			if matched := r.matchedWith(keys, part, change[1]); matched > m.Left.Matched {
				best = max(best, matched)
				advise(change[0], change[1], matched)
			}
		}
		if matched := r.matchedWith(keys, part, "lower(trim(k))"); matched > best {
			advise("LOWER(TRIM)", "lower(trim(k))", matched)
		}
	}
	return m
}

// changedKey puts one side's key in the place of k.
func (r *Run) changedKey(join place, side, part int, expression string) string {
	key := r.keysAt(join)[side].Names[part]
	if r.table(r.sideOf(join, joinSides[side])).Schema().Find(key) >= 0 {
		key = syntax.Column(key)
	}
	return strings.ReplaceAll(expression, "(k)", "("+key+")")
}

func allKeys(rows table.Reader) keyedRows {
	k := keyedRows{Reader: rows}
	for at := range rows.Schema() {
		k.keys = append(k.keys, at)
	}
	return k
}

// matchedWith counts the left rows that would match if a part of the key, k, were an expression of itself.
func (r *Run) matchedWith(keys *[2]lineage.Keys, part int, expression string) (matched int) {
	var rows [2]keyedRows
	for i, k := range keys {
		schema := slices.Clone(k.Rows.Schema())
		texts := schema.Names()
		schema[part].Name, texts[part] = "k", expression
		renamed := lineage.Map(k.Rows.Reader(), schema, func(batch *table.Batch, _ int) (*table.Batch, error) {
			return batch.WithColumns(schema, batch.Columns()), nil
		})
		changed, done, err := lineage.Evaluate(r.scope.Ctx, formula.NoTables(r.scope.Info), renamed, texts...)
		if err != nil {
			return 0 // it does not apply to this type
		}
		defer done()
		rows[i] = allKeys(changed)
	}
	lineage.Must(0, r.byKey(rows, func(parts [2]*table.Batch) {
		for _, key := range table.NewIndex(rows[1].keysOf(parts[1])...).Find(rows[0].keysOf(parts[0])...) {
			if key >= 0 {
				matched++
			}
		}
	}))
	return matched
}

// sideCount gathers a [Side] from its parts.
type sideCount struct {
	Side
	names               []string
	repeated, unmatched earliest[string]
}

func (s *sideCount) add(keys []*table.Column, positions []int64, own, other *table.Index) {
	var examples []string
	for row, key := range other.Find(keys...) {
		if key >= 0 {
			s.Matched++
		} else if len(examples) < examplesShown && !slices.Contains(examples, describeAt(s.names, keys, row)) {
			examples = append(examples, describeAt(s.names, keys, row))
			s.addUnmatched(positions[row], examples[len(examples)-1])
		}
	}
	for key := range int32(own.Len()) {
		if rows := own.Rows(key); len(rows) > 1 {
			s.RepeatedKeys++
			s.repeated.offer(positions[rows[0]], func() string { return fmt.Sprintf("%s in %d rows", describeAt(s.names, keys, int(rows[0])), len(rows)) })
		}
	}
}

// addUnmatched keeps the first of a key that is in several parts, as an empty one may be.
func (s *sideCount) addUnmatched(position int64, key string) {
	if at := slices.Index(s.unmatched.all(), key); at >= 0 {
		position = min(position, s.unmatched.items[at].position)
		s.unmatched.items = slices.Delete(s.unmatched.items, at, at+1)
	}
	s.unmatched.offer(position, func() string { return key })
}

func (s *sideCount) total() Side {
	s.Repeated, s.Unmatched = s.repeated.all(), s.unmatched.all()
	return s.Side
}
