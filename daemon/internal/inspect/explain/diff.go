package explain

import (
	"cmp"
	"slices"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// Diff is how a table differs from an earlier one.
type Diff struct {
	Added          int      `json:"added"`
	Removed        int      `json:"removed"`
	Changed        int      `json:"changed"`
	Same           int      `json:"same"`
	AddedColumns   []string `json:"addedColumns,omitempty"`
	RemovedColumns []string `json:"removedColumns,omitempty"`
	Rows           []Change `json:"rows" doc:"The first few of each kind."`
	Problems       []string `json:"problems,omitempty" doc:"For each run in which the node, a sink, wrote none of its rows, why."`
}

// Version is the rows of a node in one run.
type Version struct {
	run     *Run
	rows    *lineage.Table
	problem string
}

// Version returns what [Compare] needs of NODE or NODE.PORT. It lasts while the run is open.
func (r *Run) Version(node string) (v Version, err error) {
	defer catch(&err)
	v.run, v.rows = r, r.table(r.target(node))
	if problem := r.unwritten(node); problem != "" {
		v.problem = "in run " + r.recording.ID + ", " + problem
	}
	return v, nil
}

// Change is one row that differs.
type Change struct {
	Kind  string       `json:"kind" enum:"added,removed,changed"`
	Key   string       `json:"key"`
	Cells []CellChange `json:"cells" doc:"Those that changed, or all of a row that came or went."`
}

// CellChange has null on a side where the row is not there.
type CellChange struct {
	Column string  `json:"column"`
	Old    *string `json:"old"`
	New    *string `json:"new"`
}

// Compare pairs rows by a key that neither table may repeat or leave empty. It lists up to limit changes of each kind.
// Values are the same if their canonical texts are, and only the columns that both tables have are compared.
func Compare(first, second Version, key []string, limit int) (d Diff, err error) {
	defer catch(&err)
	for _, v := range []Version{first, second} {
		if v.problem != "" {
			d.Problems = append(d.Problems, v.problem)
		}
	}
	before, after := first.rows, second.rows
	columns := lineage.ColumnsFrom(after.Schema(), before.Schema())
	d.Rows = []Change{}
	for i, field := range after.Schema() {
		if columns[i] < 0 {
			d.AddedColumns = append(d.AddedColumns, field.Name)
		}
	}
	for i, field := range before.Schema() {
		if !slices.Contains(columns, i) {
			d.RemovedColumns = append(d.RemovedColumns, field.Name)
		}
	}
	c := &comparison{Diff: &d, names: key, columns: columns, sides: [2]keyedRows{keyedBy(runNames[0], before, key), keyedBy(runNames[1], after, key)}}
	c.added.most, c.changed.most, c.removed.most, c.badKeys[0].most, c.badKeys[1].most = limit, limit, limit, 1, 1
	lineage.Must(0, second.run.byKey(c.sides, c.compare))
	for _, bad := range c.badKeys {
		for _, mistake := range bad.all() {
			return d, mistake
		}
	}
	both := earliest[Change]{items: slices.Concat(c.added.items, c.changed.items)}
	slices.SortFunc(both.items, func(a, b placed[Change]) int { return cmp.Compare(a.position, b.position) })
	d.Rows = append(append(d.Rows, both.all()...), c.removed.all()...)
	return d, nil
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
	names                   []string
	columns                 []int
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
						position+1, runNames[side], describeAt(c.names, keys[side], row))
				})
			}
		}
	}
	note := func(kind string, count *int, listed *earliest[Change], side, row int, cells func() []CellChange) {
		*count++
		listed.offer(spill.Positions(parts[side])[row], func() Change { return Change{kind, describeAt(c.names, keys[side], row), cells()} })
	}
	before, after := parts[0], parts[1]
	paired := make([]bool, before.Len())
	for row, earlier := range indexes[0].First(keys[1]...) {
		if earlier < 0 {
			note("added", &c.Added, &c.added, 1, row, func() []CellChange { return wholeRow(after, row, false) })
			continue
		}
		paired[earlier] = true
		if cells := changedCells(before, after, int(earlier), row, c.columns); cells != nil {
			note("changed", &c.Changed, &c.changed, 1, row, func() []CellChange { return cells })
		} else {
			c.Same++
		}
	}
	for row, found := range paired {
		if !found {
			note("removed", &c.Removed, &c.removed, 0, row, func() []CellChange { return wholeRow(before, row, true) })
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
			cells = append(cells, CellChange{after.Schema()[i].Name, display(old), display(now)})
		}
	}
	return cells
}

// wholeRow takes rows that end in their positions.
func wholeRow(rows *table.Batch, row int, isOld bool) (cells []CellChange) {
	for i, field := range rows.Schema()[:len(rows.Schema())-1] {
		change := CellChange{Column: field.Name, New: display(rows.Column(i).Value(row))}
		if isOld {
			change.Old, change.New = change.New, nil
		}
		cells = append(cells, change)
	}
	return cells
}
