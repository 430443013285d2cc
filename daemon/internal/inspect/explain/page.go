package explain

// Page is some of a node's rows. Unlike a [Preview], it costs nothing for the others.
type Page struct {
	RowCount int      `json:"rowCount"`
	Columns  []Column `json:"columns"`
	Rows     []Row    `json:"rows"`
}

// Column is a column's name and type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// Page returns up to limit rows of NODE or NODE.PORT, after the first offset.
func (r *Run) Page(node string, offset, limit int) (p Page, err error) {
	defer catch(&err)
	s := r.shown(r.target(node))
	p = Page{RowCount: s.Len(), Columns: []Column{}, Rows: pageOf(s, offset, limit)}
	for _, field := range s.Schema() {
		p.Columns = append(p.Columns, Column{field.Name, field.Type.String()})
	}
	return p, nil
}
