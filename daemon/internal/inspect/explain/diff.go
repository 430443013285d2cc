package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// Diff is how a table differs from an earlier one.
type Diff struct {
	Node           string         `json:"node"`
	PairedBy       []string       `json:"pairedBy" doc:"The key. Without one, rows are paired by where they came from."`
	Added          int            `json:"added"`
	Removed        int            `json:"removed"`
	Changed        int            `json:"changed"`
	Same           int            `json:"same"`
	AddedColumns   []string       `json:"addedColumns,omitempty"`
	RemovedColumns []string       `json:"removedColumns,omitempty"`
	Columns        []ColumnChange `json:"columns,omitempty" doc:"Those that are new, or whose cells, type or total differ."`
	RowEdits       []Alteration   `json:"rowEdits,omitempty" doc:"Those behind the rows that came and went."`
	Rows           []Change       `json:"rows" doc:"The first few of each kind."`
	Problems       []string       `json:"problems,omitempty" doc:"For each run in which the node has no rows, or is a sink and wrote none, why."`
}

// Differs reports whether anything does.
func (d Diff) Differs() bool {
	return d.Added+d.Removed+d.Changed+len(d.Columns)+len(d.Problems) > 0
}

// Change is one row that differs.
type Change struct {
	Kind   string       `json:"kind" enum:"added,removed,changed"`
	Key    string       `json:"key"`
	OldRow int          `json:"oldRow,omitempty" doc:"From 1."`
	NewRow int          `json:"newRow,omitempty"`
	Cells  []CellChange `json:"cells" doc:"Those that changed, or all of a row that came or went."`
}

// CellChange has null on a side where the row is not there.
type CellChange struct {
	Column string  `json:"column"`
	Old    *string `json:"old"`
	New    *string `json:"new"`
	Causes []Cause `json:"causes,omitempty" doc:"The largest first. Only the first 20 changed cells that are listed have them."`
}

// Comparison says which table to compare, and how.
type Comparison struct {
	Node string
	// Key may be neither repeated nor empty in either table. It defaults to the sink's own, or else to the rows' origins.
	Key   []string
	Limit int // of each kind of change
	Row   int // if not 0, only this row of the later table is listed
}

// Compare tells how a node's rows differ from those of an earlier run, and why. Values are the same if their canonical
// texts are, and only the columns that both tables have are compared.
func Compare(runs [2]*Run, how Comparison) (d Diff, err error) {
	defer catch(&err)
	d = Diff{Node: how.Node, PairedBy: append([]string{}, how.Key...), Rows: []Change{}}
	c := &comparison{Diff: &d, runs: runs, only: how.Row, ids: &identities{runs, map[*lineage.Stage][]int64{}}}
	for side, r := range runs {
		c.places[side] = r.compared(how.Node)
		c.tables[side] = r.table(c.places[side])
		if problem := r.unwritten(how.Node); problem != "" && c.places[side].node.Code != record.EffectsOff {
			d.Problems = append(d.Problems, runs[side].describe(side)+", "+problem)
		}
	}
	if len(d.PairedBy) == 0 {
		d.PairedBy = c.ownKey()
	}
	c.columns, c.changes = lineage.ColumnsFrom(c.tables[1].Schema(), c.tables[0].Schema()), make([]int, len(c.tables[1].Schema()))
	c.added.most, c.changed.most, c.removed.most, c.badKeys[0].most, c.badKeys[1].most = how.Limit, how.Limit, how.Limit, 1, 1
	c.sides = [2]keyedRows{c.keyed(0), c.keyed(1)}
	lineage.Must(0, runs[1].byKey(c.sides, c.compare))
	for _, bad := range c.badKeys {
		for _, mistake := range bad.all() {
			return d, mistake
		}
	}
	both := earliest[Change]{items: slices.Concat(c.added.items, c.changed.items)}
	slices.SortFunc(both.items, func(a, b placed[Change]) int { return cmp.Compare(a.position, b.position) })
	d.Rows = append(append(d.Rows, both.all()...), c.removed.all()...)
	c.compareColumns()
	c.explain()
	return d, nil
}

// describe names a run in a problem.
func (r *Run) describe(side int) string {
	if r.recording.IsPreview() {
		return []string{"in the earlier version", "in the later version"}[side]
	}
	return "in run " + r.recording.ID
}

// ownKey returns the sink's, if both tables have it.
func (c *comparison) ownKey() []string {
	for _, op := range c.places[1].node.Operations {
		for _, target := range op.Targets {
			lacks := func(name string) bool {
				return c.tables[0].Schema().Find(name) < 0 || c.tables[1].Schema().Find(name) < 0
			}
			if keys := strings.Split(target.Keys, "\n"); target.Keys != "" && !slices.ContainsFunc(keys, lacks) && len(c.Problems) == 0 {
				return keys
			}
		}
	}
	return []string{}
}

func (c *comparison) stage(side int) *lineage.Stage { return c.runs[side].stage(c.places[side]) }

// keyed adds each row's identity as a last column, if there is no key.
func (c *comparison) keyed(side int) keyedRows {
	rows := c.tables[side]
	if len(c.PairedBy) > 0 {
		return keyedBy(runNames[side], rows, c.PairedBy)
	}
	ids, schema := distinguished(c.ids.of(side, c.stage(side))), append(slices.Clone(rows.Schema()), table.Field{Type: table.Int})
	return keyedRows{lineage.Map(rows.Reader(), schema, func(batch *table.Batch, first int) (*table.Batch, error) {
		return batch.WithColumns(schema, append(slices.Clone(batch.Columns()), table.NewInts(table.Int, ids[first:][:batch.Len()], nil))), nil
	}), []int{len(schema) - 1}}
}

var runNames = [2]string{"the first run", "the second run"}

func keyedBy(owner string, rows *lineage.Table, names []string) keyedRows {
	k := keyedRows{Reader: rows.Reader()}
	for _, name := range names {
		at, err := rows.Schema().Lookup(name)
		if err != nil {
			panic(mistakef("%s has %v", owner, err))
		}
		k.keys = append(k.keys, at)
	}
	return k
}

// comparison gathers a [Diff] from the parts of its tables.
type comparison struct {
	*Diff
	runs                    [2]*Run
	places                  [2]place
	tables                  [2]*lineage.Table
	ids                     *identities
	only                    int
	columns                 []int // for each of the later table's, the earlier's or -1
	changes                 []int // of its cells
	sides                   [2]keyedRows
	added, changed, removed earliest[Change]
	badKeys                 [2]earliest[error]
}

func (c *comparison) compare(parts [2]*table.Batch) {
	var keys [2][]*table.Column
	var indexes [2]*table.Index
	for side, part := range parts {
		keys[side] = c.sides[side].keysOf(part)
		indexes[side] = table.NewIndex(keys[side]...)
		for row, first := range indexes[side].First(keys[side]...) {
			if position := spill.Positions(part)[row]; int(first) != row {
				c.badKeys[side].offer(position, func() error {
					return mistakef("in row %d of %s the key %s is empty or repeated; give a key that tells every row apart",
						position+1, runNames[side], describeAt(c.PairedBy, keys[side], row))
				})
			}
		}
	}
	note := func(kind string, listed *earliest[Change], rows [2]int, cells func() []CellChange) {
		change, side := Change{Kind: kind}, oneIf(rows[1] >= 0)
		for s, number := range []*int{&change.OldRow, &change.NewRow} {
			if rows[s] >= 0 {
				*number = int(spill.Positions(parts[s])[rows[s]]) + 1
			}
		}
		if c.only != 0 && c.only != change.NewRow {
			return
		}
		listed.offer(spill.Positions(parts[side])[rows[side]], func() Change {
			if change.Cells = cells(); len(c.PairedBy) > 0 {
				change.Key = describeAt(c.PairedBy, keys[side], rows[side])
			}
			return change
		})
	}
	before, after := parts[0], parts[1]
	paired := make([]bool, before.Len())
	for row, earlier := range indexes[0].First(keys[1]...) {
		if earlier < 0 {
			c.Added++
			note("added", &c.added, [2]int{-1, row}, func() []CellChange { return c.wholeRow(1, after, row) })
			continue
		}
		differing := 0
		for i, at := range c.columns {
			if at >= 0 && !isSame(before.Column(at).Value(int(earlier)), after.Column(i).Value(row)) {
				c.changes[i]++
				differing++
			}
		}
		if paired[earlier] = true; differing == 0 {
			c.Same++
			continue
		}
		c.Changed++
		note("changed", &c.changed, [2]int{int(earlier), row}, func() []CellChange { return changedCells(before, after, int(earlier), row, c.columns) })
	}
	for row, found := range paired {
		if !found {
			c.Removed++
			note("removed", &c.removed, [2]int{row, -1}, func() []CellChange { return c.wholeRow(0, before, row) })
		}
	}
}

func changedCells(before, after *table.Batch, earlier, row int, columns []int) (cells []CellChange) {
	for i, at := range columns {
		if at < 0 {
			continue
		}
		old, now := before.Column(at).Value(earlier), after.Column(i).Value(row)
		if !isSame(old, now) {
			cells = append(cells, CellChange{Column: after.Schema()[i].Name, Old: display(old), New: display(now)})
		}
	}
	return cells
}

func (c *comparison) wholeRow(side int, rows *table.Batch, row int) (cells []CellChange) {
	for i, field := range c.tables[side].Schema() {
		change := CellChange{Column: field.Name, New: display(rows.Column(i).Value(row))}
		if side == 0 {
			change.Old, change.New = change.New, nil
		}
		cells = append(cells, change)
	}
	return cells
}
