package explain

import (
	"fmt"
	"slices"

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
}

func (r *Run) matchingOf(sides [2]keys) *Matching {
	m := &Matching{Left: describeSide(sides[0], sides[1]), Right: describeSide(sides[1], sides[0]), Advice: []Advice{}}
	for part, name := range sides[0].names {
		best := m.Left.Matched
		for _, change := range [][2]string{{"TRIM", "trim(k)"}, {"LOWER", "lower(k)"}, {"toNumber", "try(toText(toNumber(k)), toText(k))"}} {
			if matched := r.matchedWith(sides, part, change[1]); matched > m.Left.Matched {
				m.Advice, best = append(m.Advice, Advice{name, change[0], matched}), max(best, matched)
			}
		}
		if matched := r.matchedWith(sides, part, "lower(trim(k))"); matched > best {
			m.Advice = append(m.Advice, Advice{name, "LOWER(TRIM)", matched})
		}
	}
	return m
}

// matchedWith counts the left rows that would match if a part of the key, k, were an expression of itself.
func (r *Run) matchedWith(sides [2]keys, part int, expression string) (matched int) {
	for i, side := range sides {
		cells := side.parts[part]
		changed, err := evaluate(r.ctx, &step{info: r.info}, expression, table.NewBatch(table.Schema{{Name: "k", Type: cells.Type()}}, []*table.Column{cells}, cells.Len()))
		if err != nil {
			return 0 // it does not apply to this type
		}
		sides[i].parts = slices.Clone(side.parts)
		sides[i].parts[part] = changed
	}
	for _, key := range table.NewIndex(sides[1].parts...).Find(sides[0].parts...) {
		if key >= 0 {
			matched++
		}
	}
	return matched
}

func describeSide(own, other keys) Side {
	side := Side{Node: own.table, Rows: own.parts[0].Len()}
	for row, key := range table.NewIndex(other.parts...).Find(own.parts...) {
		if key >= 0 {
			side.Matched++
		} else if len(side.Unmatched) < examplesShown && !slices.Contains(side.Unmatched, own.describe(own.at(row))) {
			side.Unmatched = append(side.Unmatched, own.describe(own.at(row)))
		}
	}
	index := table.NewIndex(own.parts...)
	for key := range int32(index.Len()) {
		if rows := index.Rows(key); len(rows) > 1 {
			if side.RepeatedKeys++; len(side.Repeated) < examplesShown {
				side.Repeated = append(side.Repeated, fmt.Sprintf("%s in %d rows", own.describe(own.at(int(rows[0]))), len(rows)))
			}
		}
	}
	return side
}
