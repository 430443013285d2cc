package explain

import (
	"slices"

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
	rows    *table.Batch
	problem string
}

// Version returns what [Compare] needs of NODE or NODE.PORT.
func (r *Run) Version(node string) (v Version, err error) {
	v.rows, err = r.Table(node)
	if problem := r.unwritten(node); problem != "" {
		v.problem = "in run " + r.recording.ID + ", " + problem
	}
	return v, err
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
	old, now := uniqueKeys("the first run", before, key), uniqueKeys("the second run", after, key)
	columns := columnsFrom(after.Schema(), before.Schema())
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
	note := func(count *int, kind string, k keys, row int, cells func() []CellChange) {
		if *count++; *count <= limit {
			d.Rows = append(d.Rows, Change{kind, k.describe(k.at(row)), cells()})
		}
	}
	paired := make([]bool, before.Len())
	for row, earlier := range table.NewIndex(old.parts...).First(now.parts...) {
		if earlier < 0 {
			note(&d.Added, "added", now, row, func() []CellChange { return wholeRow(after, row, false) })
			continue
		}
		paired[earlier] = true
		if cells := changedCells(before, after, int(earlier), row, columns); cells != nil {
			note(&d.Changed, "changed", now, row, func() []CellChange { return cells })
		} else {
			d.Same++
		}
	}
	for row, found := range paired {
		if !found {
			note(&d.Removed, "removed", old, row, func() []CellChange { return wholeRow(before, row, true) })
		}
	}
	return d, nil
}

func uniqueKeys(owner string, rows *table.Batch, names []string) keys {
	k := keys{names: names}
	var types []table.Type
	for _, name := range names {
		at, err := rows.Schema().Lookup(name)
		if err != nil {
			panic(mistakef("%s has %v", owner, err))
		}
		k.parts, types = append(k.parts, rows.Column(at)), append(types, rows.Column(at).Type())
	}
	for row, number := range table.NewKeySet(types...).Add(k.parts...) {
		if int(number) != row {
			panic(mistakef("in row %d of %s the key %s is empty or repeated; give a key that tells every row apart", row+1, owner, k.describe(k.at(row))))
		}
	}
	return k
}

func changedCells(before, after *table.Batch, earlier, row int, columns []int) (cells []CellChange) {
	for i, at := range columns {
		if at < 0 {
			continue
		}
		old, now := before.Column(at).Value(earlier), after.Column(i).Value(row)
		if old != now && (old.IsNull() != now.IsNull() || old.String() != now.String()) {
			cells = append(cells, CellChange{after.Schema()[i].Name, display(old), display(now)})
		}
	}
	return cells
}

func wholeRow(rows *table.Batch, row int, isOld bool) (cells []CellChange) {
	for i, field := range rows.Schema() {
		change := CellChange{Column: field.Name, New: display(rows.Column(i).Value(row))}
		if isOld {
			change.Old, change.New = change.New, nil
		}
		cells = append(cells, change)
	}
	return cells
}
