package explain

import (
	"github.com/weft/weft/daemon/internal/lineage"
)

// Page is some of a node's rows. Unlike a [Preview], it costs nothing for the others.
type Page struct {
	RowCount     int      `json:"rowCount" doc:"Of the view."`
	Columns      []Column `json:"columns"`
	Rows         []Row    `json:"rows"`
	Of           string   `json:"of,omitempty" doc:"The NODE.PORT that has these rows, if they are one side of a join."`
	ChangedFiles []string `json:"changedFiles,omitempty" doc:"Those that have changed since the snapshot read them."`
}

// Column is a column's name and type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Paging says which rows of NODE or NODE.PORT a page has.
type Paging struct {
	Node          string
	View          View
	Offset, Limit int
	Whole         bool // long texts are not cut
}

// Page returns up to a limit of rows, after the first few.
func (r *Run) Page(q Paging) (p Page, err error) {
	defer catch(&err)
	at, shown := r.placesOf(q.Node, q.View.Side)
	if q.View.Side != "" {
		p.Of = shown.wire().From + "." + shown.wire().Port
	}
	rows := r.shown(shown)
	p.Columns, p.Rows, p.ChangedFiles = []Column{}, []Row{}, r.changedFiles()
	for _, field := range rows.Schema() {
		p.Columns = append(p.Columns, Column{field.Name, field.Type.String()})
	}
	isView := q.View != View{Side: q.View.Side}
	if isView {
		rows = r.rowsIn(at, q.View, rows)
	}
	p.RowCount = rows.Len()
	for row := q.Offset; row < rows.Len() && len(p.Rows) < q.Limit; row++ {
		cells, place := rows.Row(row), row
		if last := len(p.Columns); isView {
			cells, place = cells.WithColumns(cells.Schema()[:last], cells.Columns()[:last]), int(cells.Column(last).Value(0).Int())
		}
		p.Rows = append(p.Rows, rowOf(cells, place, q.Whole))
	}
	if q.View.Only == "unmatched" {
		r.addNearMisses(at, q.View.Side, p.Rows)
	}
	return p, nil
}

func pageOf(rows *lineage.Table, offset, limit int) []Row {
	shown := []Row{}
	for row := offset; row < rows.Len() && len(shown) < limit; row++ {
		shown = append(shown, rowOf(rows.Row(row), row, false))
	}
	return shown
}
