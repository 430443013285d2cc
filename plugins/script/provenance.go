package script

import (
	"cmp"
	"math"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk/table"
)

// While rows stream, only the latest values of each column are remembered: two generations, of some thousands each.
const generationBytes, entrySize = 512 << 10, 128

// columnHistory recognises a value that comes back, in a copied row, in the column that it came from.
// JavaScript holds 1.50 as 1.5, so the exact cell has to be remembered when it is read. Columns of one name in
// different tables have one history.
type columnHistory struct {
	typ           table.Type // in the first table that gave it one
	recent, older map[identity]*reading
	size          int // of recent
	// The latest numbers read while rows stream. Most scripts never hand one back, so they are filed only when one does.
	unfiled []table.Value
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
	rows     []*row
	mixed    bool
	next     int
	byColumn map[string]map[identity][]int32 // places in rows, by the value in another column; made on demand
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

// remember notes a cell that the script has read.
func (s *session) remember(r *row, history *columnHistory, cell table.Value, value goja.Value) {
	typ, keepsAll := cell.Type(), s.runAll != nil
	switch {
	case typ == history.typ && typ.IsTime():
		return // the column's type is enough to restore it
	case !keepsAll && typ.IsNumber() && goja.IsNumber(value):
		const generation = generationBytes / entrySize
		if len(history.unfiled) == 2*generation {
			history.unfiled = append(history.unfiled[:0], history.unfiled[generation:]...)
		}
		history.unfiled = append(history.unfiled, cell)
		return
	}
	id := identify(value)
	if known := history.recent[id]; known != nil && keepsAll && known.rows != nil {
		known.mixed = known.mixed || known.cell != cell
		if known.rows[len(known.rows)-1] != r {
			known.rows = append(known.rows, r)
		}
		return
	}
	read := &reading{cell: cell}
	if id.object != nil {
		read.snapshot = s.toJSON(value)
	}
	if keepsAll {
		read.rows = []*row{r}
	} else {
		history.makeRoom(len(id.text) + len(read.snapshot))
	}
	history.file(id, read)
}

func (h *columnHistory) makeRoom(bytes int) {
	if h.size += entrySize + bytes; h.size > generationBytes {
		h.older, h.recent, h.size = h.recent, nil, 0
	}
}

func (h *columnHistory) file(id identity, read *reading) {
	if h.recent == nil {
		h.recent = map[identity]*reading{}
	}
	h.recent[id] = read
}

// find returns the latest reading of a value, or nil.
func (h *columnHistory) find(value goja.Value) *reading {
	for _, cell := range h.unfiled {
		id := identity{bits: math.Float64bits(cell.Float())}
		if small, ok := cell.Decimal().Coefficient(); cell.Type() == table.Decimal && ok && cell.Decimal().Scale() > 0 && small%10 != 0 {
			// It converts back as it was, but must not be taken for an earlier value that had more zeros.
			delete(h.recent, id)
			delete(h.older, id)
			continue
		}
		h.makeRoom(0)
		h.file(id, &reading{cell: cell})
	}
	h.unfiled = h.unfiled[:0]
	if len(h.recent) == 0 && len(h.older) == 0 {
		return nil
	}
	id := identify(value)
	return cmp.Or(h.recent[id], h.older[id])
}

// restore returns the cell for a value in a column of an output row. from is that row's object.
func (s *session) restore(column *outputColumn, value goja.Value, from *goja.Object) (table.Value, error) {
	if !column.declared || value == nil {
		return s.fromJS(value, table.Null)
	}
	_, isObject := value.(*goja.Object)
	if s.current != nil && !isObject {
		if at := s.current.source.property(column.name).column; at >= 0 {
			if cell := s.current.cell(at); cell.Type() != table.JSON && !cell.Type().IsList() && s.toJS(cell).SameAs(value) {
				return cell, nil
			}
		}
	}
	switch read := column.history.find(value); {
	case read == nil, isObject && read.snapshot != s.toJSON(value):
		return s.fromJS(value, column.history.typ)
	case read.mixed:
		return s.likeliestCell(read, column.name, from), nil
	default:
		return read.cell, nil
	}
}
