package script

import (
	"math"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk/table"
)

// While rows stream, only the latest values of each column are remembered: two generations, of some thousands each.
const generationBytes, entrySize = 512 << 10, 128

// provenance recognises a value that comes back, in a copied row, in the column that it came from.
// JavaScript holds 1.50 as 1.5, so the exact cell has to be remembered when it is read.
type provenance struct {
	columns  map[string]*columnHistory // by name, across all tables
	keepsAll bool
}

type columnHistory struct {
	typ           table.Type // in the first table that gave it one
	recent, older map[identity]*reading
	size          int // of recent
}

// identity tells JavaScript values apart as === does, except that NaN is itself.
type identity struct {
	bits   uint64
	text   string
	object *goja.Object
}

type reading struct {
	cell     table.Value
	snapshot string // of an object, to tell whether the script has altered it
	// When a whole table is in memory: every row that gave this value, whether they spelt it differently,
	// and where to look next.
	rows  []*row
	mixed bool
	next  int
}

func (p *provenance) declare(field table.Field) *columnHistory {
	history := p.columns[field.Name]
	if history == nil {
		history = &columnHistory{recent: map[identity]*reading{}}
		p.columns[field.Name] = history
	}
	if history.typ == table.Null {
		history.typ = field.Type
	}
	return history
}

func identify(value goja.Value) identity {
	switch object, isObject := value.(*goja.Object); {
	case isObject:
		return identity{object: object}
	case goja.IsNumber(value):
		return identity{bits: math.Float64bits(value.ToFloat())}
	case goja.IsString(value):
		return identity{bits: 1, text: "'" + value.String()}
	}
	return identity{bits: 1, text: value.String()}
}

// remember notes a cell that the script has read, unless converting it back is sure to give the same.
func (s *session) remember(r *row, column int, cell table.Value, value goja.Value) {
	typ, history := cell.Type(), r.source.histories[column]
	switch typ {
	case table.Null, table.Bool, table.Int, table.Text:
		return
	case table.Date, table.Timestamp:
		if typ == history.typ {
			return
		}
	}
	id := identify(value)
	if !s.provenance.keepsAll && typ == table.Decimal && id.text == "" && endsInFractionDigit(cell.Decimal()) {
		// It needs no entry, but must not be taken for an earlier value that was spelt with more zeros.
		delete(history.recent, id)
		delete(history.older, id)
		return
	}
	if known := history.recent[id]; known != nil && s.provenance.keepsAll {
		if known.mixed = known.mixed || known.cell != cell; known.rows[len(known.rows)-1] != r {
			known.rows = append(known.rows, r)
		}
		return
	}
	read := &reading{cell: cell}
	if id.object != nil {
		read.snapshot = s.toJSON(value)
	}
	if s.provenance.keepsAll {
		read.rows = []*row{r}
	} else if history.size += entrySize + len(id.text) + len(read.snapshot); history.size > generationBytes {
		history.older, history.recent, history.size = history.recent, map[identity]*reading{}, 0
	}
	history.recent[id] = read
}

func endsInFractionDigit(d table.Dec) bool {
	small, ok := d.Coefficient()
	return ok && d.Scale() > 0 && small%10 != 0
}

// restore returns the cell for a value in the named column of an output row. from is that row's object.
func (s *session) restore(name string, value goja.Value, from *goja.Object) (table.Value, error) {
	history := s.provenance.columns[name]
	if history == nil || value == nil {
		return s.fromJS(value, table.Null)
	}
	_, isObject := value.(*goja.Object)
	if s.current != nil && !isObject {
		if column := s.current.source.position(name); column >= 0 {
			if cell := s.current.cell(column); cell.Type() != table.JSON && !cell.Type().IsList() && s.toJS(cell).SameAs(value) {
				return cell, nil
			}
		}
	}
	if len(history.recent) == 0 && len(history.older) == 0 {
		return s.fromJS(value, history.typ)
	}
	id := identify(value)
	read := history.recent[id]
	if read == nil {
		read = history.older[id]
	}
	switch {
	case read == nil, isObject && read.snapshot != s.toJSON(value):
		return s.fromJS(value, history.typ)
	case read.mixed:
		return s.likeliestCell(read, name, from), nil
	}
	return read.cell, nil
}

// likeliestCell chooses between spellings such as 1.5 and 1.50: it takes that of the row which the copy most
// resembles. It looks at a few rows only, starting after the last one chosen, as copies tend to keep their order.
func (s *session) likeliestCell(read *reading, name string, duplicate *goja.Object) table.Value {
	const mostCompared = 64
	best, bestScore := 0, -1
	for step := range min(len(read.rows), mostCompared) {
		at := (read.next + step) % len(read.rows)
		candidate, score := read.rows[at], 0
		for column, field := range candidate.source.schema {
			if value := duplicate.Get(field.Name); value != nil && s.toJS(candidate.cell(column)).SameAs(value) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = at, score
		}
		if score == len(candidate.source.schema) {
			break
		}
	}
	read.next = best + 1
	return read.rows[best].cell(read.rows[best].source.position(name))
}
