package explain

import (
	"cmp"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// Preview is some of a node's rows, and a profile of them all.
type Preview struct {
	RowCount int       `json:"rowCount"`
	Columns  []Profile `json:"columns"`
	Rows     []Row     `json:"rows"`
	Join     *Matching `json:"join,omitempty"`
	Problem  string    `json:"problem,omitempty" doc:"Why the node, a sink, writes none of its rows."`
}

// Profile describes a column. Lists, json and bytes have no range.
type Profile struct {
	Name     string  `json:"name"`
	Type     string  `json:"type"`
	Nulls    int     `json:"nulls"`
	Distinct int     `json:"distinct"`
	Min      *string `json:"min,omitempty"`
	Max      *string `json:"max,omitempty"`
}

// Row has its cells as texts, so that no reader rounds them.
type Row struct {
	Number     int                     `json:"number"`
	Cells      []*string               `json:"cells"`
	Styles     map[string]*table.Style `json:"styles,omitempty" doc:"By column."`
	Exceptions []string                `json:"exceptions,omitempty"`
}

// Preview returns up to limit rows of NODE or NODE.PORT, after the first offset.
func (r *Run) Preview(node string, offset, limit int) (p Preview, err error) {
	defer catch(&err)
	s := r.target(node)
	p = Preview{RowCount: s.Len(), Columns: []Profile{}, Rows: pageOf(s.Batch, offset, limit), Problem: r.unwritten(node)}
	for i, field := range s.Schema() {
		p.Columns = append(p.Columns, profile(field, s.Column(i)))
	}
	// A join's operations come after it, in the same node.
	for at := s; at.node == s.node && len(at.links) > 0 && p.Join == nil; at = at.links[0].from {
		if id, _, _ := strings.Cut(node, "."); at.keys != nil && at.node == id {
			p.Join = r.matchingOf(*at.keys)
		}
	}
	return p, nil
}

// Table returns all the rows of NODE or NODE.PORT.
func (r *Run) Table(node string) (_ *table.Batch, err error) {
	defer catch(&err)
	return r.target(node).Batch, nil
}

func pageOf(rows *table.Batch, offset, limit int) []Row {
	shown := []Row{}
	for row := offset; row < rows.Len() && len(shown) < limit; row++ {
		shown = append(shown, rowOf(rows, row))
	}
	return shown
}

func rowOf(rows *table.Batch, row int) Row {
	shown := Row{Number: row + 1, Exceptions: exceptionsOf(rows, row), Cells: []*string{}, Styles: map[string]*table.Style{}}
	for i, field := range rows.Schema() {
		if shown.Cells = append(shown.Cells, display(rows.Column(i).Value(row))); rows.Column(i).Style(row) != nil {
			shown.Styles[field.Name] = rows.Column(i).Style(row)
		}
	}
	return shown
}

// display keeps a decimal's zeros, and only the start of a long text.
func display(v table.Value) *string {
	const longest = 4096
	switch text := v.String(); {
	case v.IsNull():
		return nil
	case v.Type() == table.Decimal:
		return new(v.Decimal().String())
	case len(text) > longest:
		return new(strings.ToValidUTF8(text[:longest], "") + "…")
	default:
		return &text
	}
}

func profile(field table.Field, cells *table.Column) Profile {
	p, keys := Profile{Name: field.Name, Type: field.Type.String()}, table.NewKeySet(field.Type)
	var least, most table.Value
	hasEmpty := false
	for row, key := range keys.Add(cells) {
		v := cells.Value(row)
		if v.IsNull() {
			p.Nulls++
			continue
		}
		if hasEmpty = hasEmpty || key < 0; field.Type.IsList() || field.Type == table.JSON || field.Type == table.Bytes {
			continue
		}
		if least.IsNull() || compare(v, least) < 0 {
			least = v
		}
		if most.IsNull() || compare(v, most) > 0 {
			most = v
		}
	}
	if p.Distinct, p.Min, p.Max = keys.Len(), display(least), display(most); hasEmpty {
		p.Distinct++
	}
	return p
}

func compare(a, b table.Value) int {
	switch a.Type() {
	case table.Int, table.Date, table.Datetime, table.Timestamp:
		return cmp.Compare(a.Int(), b.Int())
	case table.Decimal:
		return a.Decimal().Compare(b.Decimal())
	case table.Float:
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Compare(a.String(), b.String())
}
