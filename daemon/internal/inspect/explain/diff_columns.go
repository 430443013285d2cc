package explain

import (
	"slices"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// ColumnChange is how one column differs.
type ColumnChange struct {
	Name    string       `json:"name"`
	Type    string       `json:"type"`
	OldType string       `json:"oldType,omitempty" doc:"If it was another."`
	IsNew   bool         `json:"isNew,omitempty"`
	IsGone  bool         `json:"isGone,omitempty"`
	Changed int          `json:"changed" doc:"Its cells that differ, in the rows that both tables have."`
	Total   *MovedSum    `json:"total,omitempty" doc:"If it holds numbers, and their sum has moved."`
	Edits   []Alteration `json:"edits,omitempty" doc:"Those behind it."`

	places [2]int
}

// MovedSum is the sum of a column in both tables.
type MovedSum struct {
	Old    string `json:"old"`
	New    string `json:"new"`
	Change string `json:"change"`
}

// totalsOf has null for a column that holds no numbers, or whose sum no decimal holds.
func totalsOf(rows *lineage.Table) []table.Value {
	totals := make([]table.Value, len(rows.Schema()))
	for at, field := range rows.Schema() {
		if field.Type.IsNumber() {
			totals[at] = table.IntValue(0)
		}
	}
	for _, batch := range rows.Batches() {
		for at, cells := range batch.Columns() {
			if totals[at].IsNull() {
				continue
			}
			sum, _, err := arith.Sum(cells, 0, cells.Len(), table.Widen(cells.Type(), table.Decimal))
			if err == nil {
				sum, _ = arith.Add.Apply(totals[at], sum)
			}
			totals[at] = sum
		}
	}
	return totals
}

func (c *comparison) compareColumns() {
	before, after := c.tables[0].Schema(), c.tables[1].Schema()
	totals := [2][]table.Value{totalsOf(c.tables[0]), totalsOf(c.tables[1])}
	for i, at := range c.columns {
		change := ColumnChange{Name: after[i].Name, Type: after[i].Type.String(), IsNew: at < 0, Changed: c.changes[i], places: [2]int{at, i}}
		if at < 0 {
			c.AddedColumns, c.Columns = append(c.AddedColumns, change.Name), append(c.Columns, change)
			continue
		}
		if before[at].Type != after[i].Type {
			change.OldType = before[at].Type.String()
		}
		// The same floats may add up to another sum in another order.
		if old, now := totals[0][at], totals[1][i]; !old.IsNull() && !now.IsNull() && change.Changed+c.Added+c.Removed > 0 && arith.Compare(old, now) != 0 {
			if moved, err := arith.Subtract.Apply(now, old); err == nil {
				change.Total = &MovedSum{*display(old), *display(now), *signed(moved)}
			}
		}
		if change.Changed > 0 || change.OldType != "" || change.Total != nil {
			c.Columns = append(c.Columns, change)
		}
	}
	for i, field := range before {
		if !slices.Contains(c.columns, i) {
			c.RemovedColumns = append(c.RemovedColumns, field.Name)
			c.Columns = append(c.Columns, ColumnChange{Name: field.Name, Type: field.Type.String(), IsGone: true, places: [2]int{i, -1}})
		}
	}
}

// explain names the rows that have no key, the edits behind each difference, and the causes of the first changed cells.
func (c *comparison) explain() {
	if !c.Differs() {
		return
	}
	b := blame{editsBetween(c.runs), [2]*lineage.Stage{c.stage(0), c.stage(1)}}
	if c.Added+c.Removed > 0 {
		c.RowEdits = b.ofRows()
	}
	for i, column := range c.Columns {
		if column.Changed > 0 || column.IsNew || column.IsGone || column.OldType != "" {
			c.Columns[i].Edits = b.ofColumn(column.places)
		}
	}
	const mostExplained = 20
	q, explained := &inquiry{c.ids, map[*lineage.Stage][]int32{}}, 0
	for i := range c.Rows {
		row := &c.Rows[i]
		if side := oneIf(row.NewRow > 0); row.Key == "" {
			row.Key = describeRow(b.stages[side], []int{row.OldRow, row.NewRow}[side]-1)
		}
		for k := 0; row.Kind == "changed" && k < len(row.Cells) && explained < mostExplained; k, explained = k+1, explained+1 {
			cell := &row.Cells[k]
			column := c.Columns[slices.IndexFunc(c.Columns, func(column ColumnChange) bool { return column.Name == cell.Column })]
			cell.Causes = q.causesOf([2]lineage.Cell{
				{Stage: b.stages[0], Row: row.OldRow - 1, Column: column.places[0]}, {Stage: b.stages[1], Row: row.NewRow - 1, Column: column.places[1]},
			})
			for _, edit := range column.Edits {
				cell.Causes = append(cell.Causes, Cause{Kind: "edit", Text: edit.At + ": " + edit.Text})
			}
		}
	}
}

// Changes is how each output differs between two runs.
type Changes struct {
	Tables []Diff       `json:"tables"`
	Edits  []Alteration `json:"edits" doc:"All that were made, whether or not they changed a row."`
}

// CompareOutputs compares each sink, and each sheet of one that has several. The key serves the tables that have it.
func CompareOutputs(runs [2]*Run, how Comparison) (changes Changes, err error) {
	defer catch(&err)
	changes = Changes{Tables: []Diff{}, Edits: append([]Alteration{}, editsBetween(runs)...)}
	var names []string
	for _, r := range []*Run{runs[1], runs[0]} {
		for _, name := range r.outputNames() {
			if !slices.Contains(names, name) && (how.Node == "" || how.Node == name) {
				names = append(names, name)
			}
		}
	}
	if how.Node != "" && names == nil {
		names = []string{how.Node}
	}
	isKeyUsed := len(how.Key) == 0
	for _, name := range names {
		own, d := how, Diff{Node: name, PairedBy: []string{}, Rows: []Change{}}
		for side, r := range runs {
			if columns, err := r.columnsOf(name); err != nil {
				d.Problems = append(d.Problems, r.describe(side)+", "+err.Error())
			} else if len(names) > 1 && slices.ContainsFunc(how.Key, func(part string) bool { return columns.Find(part) < 0 }) {
				own.Key = nil
			}
		}
		if own.Node, isKeyUsed = name, isKeyUsed || own.Key != nil; d.Problems == nil {
			if d, err = Compare(runs, own); err != nil {
				return changes, err
			}
		}
		changes.Tables = append(changes.Tables, d)
	}
	if !isKeyUsed {
		return changes, mistakef("no output has the key %s", suggest.List(how.Key))
	}
	return changes, nil
}

// outputNames leaves out the nodes that only control wires reach, such as alerts.
func (r *Run) outputNames() (names []string) {
	for _, node := range r.outputs() {
		for _, handle := range sheetsOf(node) {
			names = append(names, node.ID+"."+handle)
		}
		if sheetsOf(node) == nil && (len(node.Wires) == 0 || len(r.behind(node)) > 1) {
			names = append(names, node.ID)
		}
	}
	return names
}

func (r *Run) columnsOf(name string) (_ table.Schema, err error) {
	defer catch(&err)
	return r.table(r.compared(name)).Schema(), nil
}

// compared is [Run.target], but for a node that sends its rows away, whose place is those rows.
func (r *Run) compared(name string) place {
	if node := r.nodes[name]; node != nil && sentAt(node) >= 0 && sheetsOf(node) == nil {
		return rowSet(node, sentAt(node))
	}
	return r.target(name)
}
