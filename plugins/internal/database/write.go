package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The ways to write a table.
const (
	Append  = "append"
	Replace = "replace"
	Upsert  = "upsert"
)

// Rows is a whole table, which can be read several times.
type Rows interface {
	Schema() table.Schema
	Len() int64
	Each(func(*table.Batch) error) error
}

// Target names a table. Its schema may be empty.
type Target struct{ Schema, Table string }

// String returns the name for people to read.
func (t Target) String() string { return strings.TrimPrefix(t.Schema+"."+t.Table, ".") }

func (d dialect) name(t Target) string {
	if t.Schema == "" {
		return d.quote(t.Table)
	}
	return d.quote(t.Schema) + "." + d.quote(t.Table)
}

// Load is what to write, and how.
type Load struct {
	Target
	Mode   string
	Create bool
	// AllowEmpty lets a replace leave a table that has rows with none.
	AllowEmpty bool
	Rows       Rows
	Keys       []int        // positions in the rows' schema
	Permit     func() error // is asked just before the commit
}

// writer is a connection that writes one table in one transaction. Closing it undoes whatever is not committed.
type writer interface {
	// begin starts the transaction, once no other sink is writing the table.
	begin(context.Context, Target) error
	// describe returns no columns if the table is missing.
	describe(context.Context, Target) ([]column, error)
	uniqueKeys(context.Context, Target) ([][]keyPart, error)
	// create makes the table, and returns the name that it has until the commit.
	create(context.Context, *Load) (Target, error)
	// stage makes the staging table, with these columns of the target and a unique key that compares as the target's.
	stage(_ context.Context, _ Target, columns []string, key []keyPart) error
	// insert adds rows, whose columns go to these in order.
	insert(context.Context, Target, []column, Rows) error
	exec(ctx context.Context, statement string) error
	hasRows(ctx context.Context, quotedTable string) (bool, error)
	commit(context.Context) error
	close()
}

// Write changes a table in one transaction.
func (a Address) Write(ctx context.Context, l *Load) error {
	var w writer
	var err error
	switch a.dialect {
	case postgres:
		w, err = a.openPostgres(ctx)
	case mysql:
		w, err = a.openMySQL(ctx)
	default:
		return a.writeSQLite(ctx, l)
	}
	if err != nil {
		return err
	}
	return a.dialect.transact(ctx, w, l)
}

func (d dialect) transact(ctx context.Context, w writer, l *Load) error {
	defer w.close()
	if err := d.change(ctx, w, l); err != nil {
		return refused(err)
	}
	if err := l.Permit(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	// To break off a commit would leave its outcome unknown.
	return refused(w.commit(context.WithoutCancel(ctx)))
}

func (d dialect) change(ctx context.Context, w writer, l *Load) error {
	if err := w.begin(ctx, l.Target); err != nil {
		return err
	}
	target, mode := l.Target, l.Mode
	columns, err := w.describe(ctx, target)
	if err == nil && len(columns) == 0 {
		if !l.Create {
			return &sdk.Failure{Place: sdk.At("table"), Code: "tableNotFound", Message: fmt.Sprintf("there is no table %q; set create = true to make it", target)}
		}
		if len(l.Rows.Schema()) == 0 {
			return sdk.Failf("columns", "cannot create the table %q, as the rows have no columns", target)
		}
		if target, err = w.create(ctx, l); err == nil {
			mode = Append
			columns, err = w.describe(ctx, target)
		}
	}
	if err != nil {
		return err
	}
	if columns, err = match(columns, l); err != nil {
		return err
	}
	if mode == Replace {
		if err := d.refuseToEmpty(ctx, w, l); err != nil {
			return err
		}
		// TRUNCATE would wait for every reader, and in MySQL it commits.
		if err := w.exec(ctx, "DELETE FROM "+d.name(target)); err != nil {
			return err
		}
	}
	switch {
	case len(columns) == 0:
		return nil
	case mode == Upsert:
		return d.upsert(ctx, w, l, columns)
	}
	return w.insert(ctx, target, columns, l.Rows)
}

func (d dialect) refuseToEmpty(ctx context.Context, w writer, l *Load) error {
	if l.Rows.Len() > 0 || l.AllowEmpty {
		return nil
	}
	if found, err := w.hasRows(ctx, d.name(l.Target)); err != nil || !found {
		return err
	}
	message := fmt.Sprintf("there are no rows to put in place of those in %q, so it is left as it was; if it may be emptied, set allowEmpty = true", l.Target)
	return &sdk.Failure{Place: sdk.At("mode"), Code: "empty", Message: message}
}

// match returns the table's column for each of the rows'.
func match(columns []column, l *Load) ([]column, error) {
	have := make(table.Schema, len(columns))
	for i, c := range columns {
		have[i].Name = c.name
	}
	var matched []column
	for _, field := range l.Rows.Schema() {
		at := have.Find(field.Name)
		if at < 0 {
			return nil, sdk.Failf("columns", "the table %q has no column %q; %s", l.Target, field.Name, suggest.Hint(field.Name, "its columns", have.Names()))
		}
		if rival := slices.Index(names(matched), have[at].Name); rival >= 0 {
			return nil, sdk.Failf("columns", "both %q and %q would go to the column %q", l.Rows.Schema()[rival].Name, field.Name, have[at].Name)
		}
		matched = append(matched, columns[at])
	}
	return matched, nil
}

func names(columns []column) []string {
	all := make([]string, len(columns))
	for i, c := range columns {
		all[i] = c.name
	}
	return all
}

// createTable returns the statement that makes a table for the rows, given the type of each column.
func (d dialect) createTable(t Target, l *Load, typeOf func(column int) string) string {
	var parts, keys []string
	for i, field := range l.Rows.Schema() {
		if parts = append(parts, d.quote(field.Name)+" "+typeOf(i)); slices.Contains(l.Keys, i) {
			parts[i] += " NOT NULL"
		}
	}
	for _, i := range l.Keys {
		keys = append(keys, l.Rows.Schema()[i].Name)
	}
	if len(keys) > 0 {
		parts = append(parts, "PRIMARY KEY ("+d.list("", keys)+")")
	}
	return "CREATE TABLE " + d.name(t) + " (" + strings.Join(parts, ", ") + ")"
}

// eachDecimal shows the values that a new table's decimal columns must hold.
func eachDecimal(rows Rows, see func(column int, v table.Value)) error {
	return rows.Each(func(batch *table.Batch) error {
		for i, c := range batch.Columns() {
			for r := 0; c.Type() == table.Decimal && r < c.Len(); r++ {
				if !c.IsNull(r) {
					see(i, c.Value(r))
				}
			}
		}
		return nil
	})
}
