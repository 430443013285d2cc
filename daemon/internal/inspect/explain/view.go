package explain

import (
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

// View picks and orders the rows of a table. The zero View is all of them, as they are.
type View struct {
	Search     string `json:"search,omitempty" doc:"A text that some cell must hold, in any letter case."`
	Where      string `json:"where,omitempty" doc:"A test that a row must pass."`
	Only       string `json:"only,omitempty" enum:"exceptions,unmatched,repeated" doc:"The last two are of one side of a join."`
	Side       string `json:"side,omitempty" enum:"left,right" doc:"Shows that input of a join in place of its output."`
	SortBy     string `json:"sortBy,omitempty" doc:"A column."`
	Descending bool   `json:"descending,omitempty"`
}

// viewed is the rows of a view, each followed by its place in the table.
type viewed struct {
	at   place
	view View
	rows *lineage.Table
}

// rowsIn keeps only the latest view, since its pages are asked for one after another.
func (r *Run) rowsIn(at place, view View, all *lineage.Table) *lineage.Table {
	if r.viewed.rows != nil && r.viewed.at == at && r.viewed.view == view {
		return r.viewed.rows
	}
	isKept := slices.Repeat([]bool{true}, all.Len())
	if view.Only == "unmatched" || view.Only == "repeated" {
		isKept = r.oddKeys(at, view)
	}
	if view.Where != "" {
		passes := make([]bool, all.Len())
		if err := r.eachMatching(all, view.Where, func(row int) { passes[row] = isKept[row] }); err != nil {
			panic(Mistake{err})
		}
		isKept = passes
	}
	schema, sought := append(slices.Clone(all.Schema()), table.Field{Type: table.Int}), strings.ToLower(view.Search)
	rows := lineage.Map(all.Reader(), schema, func(batch *table.Batch, first int) (*table.Batch, error) {
		var taken []int32
		var places []int64
		for row := range batch.Len() {
			if isKept[first+row] && (view.Only != "exceptions" || hasException(batch, row)) && mentions(batch, row, sought) {
				taken, places = append(taken, int32(row)), append(places, int64(first+row))
			}
		}
		batch = batch.Take(taken)
		return batch.WithColumns(schema, append(slices.Clone(batch.Columns()), table.NewInts(table.Int, places, nil))), nil
	})
	if view.SortBy != "" {
		sorter := sorting.NewSorter(r.scope.Ctx, schema, []sorting.Key{{Column: sortable(all.Schema(), view.SortBy), Descending: view.Descending}})
		defer sorter.Close()
		lineage.Must(0, table.Each(rows, sorter.Write))
		rows = lineage.Must(sorter.Sorted(len(schema)))
	}
	r.dropView()
	r.viewed = viewed{at, view, lineage.Must(r.scope.Keep(rows))}
	return r.viewed.rows
}

func (r *Run) dropView() {
	if r.viewed.rows != nil {
		r.viewed.rows.Close()
	}
	r.viewed = viewed{}
}

func sortable(columns table.Schema, name string) int {
	at, err := columns.Lookup(name)
	if at < 0 {
		panic(mistakef("the rows have %v", err))
	}
	if !hasOrder(columns[at].Type) {
		panic(mistakef("the column %q is of the type %s, which has no order", name, columns[at].Type))
	}
	return at
}

func hasOrder(typ table.Type) bool { return !typ.IsList() && typ != table.JSON && typ != table.Bytes }

func hasException(rows *table.Batch, row int) bool {
	return rows.Exceptions() != nil && len(rows.Exceptions()[row]) > 0
}

func mentions(rows *table.Batch, row int, lowerCase string) bool {
	return lowerCase == "" || slices.ContainsFunc(rows.Columns(), func(cells *table.Column) bool {
		return !cells.IsNull(row) && strings.Contains(strings.ToLower(wholeText(cells.Value(row))), lowerCase)
	})
}

// eachMatching visits the rows of which a test is true.
func (r *Run) eachMatching(in *lineage.Table, test string, visit func(row int)) error {
	truths, done, err := lineage.Evaluate(r.scope.Ctx, formula.NoTables(r.scope.Info), in.Reader(), test)
	if err != nil {
		return Mistake{err}
	}
	defer done()
	if typ := truths.Schema()[0].Type; typ != table.Bool && typ != table.Null {
		return mistakef("%s must be true or false, as in id == 7", test)
	}
	first := 0
	if err := table.Each(truths, func(batch *table.Batch) error {
		for row, holds := range batch.Column(0).Bools() {
			if holds && !batch.Column(0).IsNull(row) {
				visit(first + row)
			}
		}
		first += batch.Len()
		return nil
	}); err != nil {
		lineage.Must(0, r.scope.Ctx.Err())
		return Mistake{err}
	}
	return nil
}
