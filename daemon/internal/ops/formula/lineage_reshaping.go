package formula

import (
	"slices"

	"github.com/weft/weft/daemon/internal/lineage"
)

func (st statement) unpivoted() *lineage.Stage {
	out := st.applied()
	l, nameColumn := out.Links[0], len(out.Schema())-2
	l.Columns[nameColumn], l.Columns[nameColumn+1] = -1, -1
	out.Feeds = func(column int) (fed []lineage.Column) {
		for at := range st.in.Schema() {
			if at == l.Columns[column] || (column > nameColumn && !slices.Contains(l.Columns, at)) {
				fed = append(fed, st.inputColumn(at)...)
			}
		}
		return fed
	}
	out.Tell = func(t *lineage.Teller, c lineage.Cell) *lineage.Story {
		switch {
		case c.Column < nameColumn:
			return t.Follow(c, l)
		case c.Column == nameColumn:
			return t.Story(c, lineage.KindStep, out.What+" took it from a column's name").Add(lineage.RoleRow, lineage.TellRow(st.in, l.Row(c.Row)))
		}
		from := lineage.Cell{Stage: st.in, Row: l.Row(c.Row), Column: st.in.Schema().Find(out.Value(c.Row, nameColumn).Text()), Path: c.Path}
		return t.Story(c, lineage.KindStep, out.What).Add(lineage.RoleValue, t.Tell(from))
	}
	return out
}

func (st statement) flattened() *lineage.Stage {
	out, records := st.applied(), st.in.Schema().Find(st.name(st.syntax.Args[0]))
	l, end := out.Links[0], records+1+len(out.Schema())-len(st.in.Schema())
	for column := records; column < end; column++ {
		l.Columns[column] = records
	}
	out.Tell = func(t *lineage.Teller, c lineage.Cell) *lineage.Story {
		if c.Column < records || c.Column >= end {
			return t.Follow(c, l)
		}
		record := c.Through(l)
		record.Path = nil
		return t.Story(c, lineage.KindStep, out.What).Add(lineage.RoleInput, t.Tell(record))
	}
	return out
}
