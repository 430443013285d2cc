package database

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The ways to write a table.
const (
	Append  = "append"
	Replace = "replace"
	Upsert  = "upsert"
	History = "history"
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

// Load is what to write, and how.
type Load struct {
	Target
	Mode   string
	Create bool
	// AllowEmpty lets a load with no rows take away those of the table.
	AllowEmpty bool
	// EndsMissing deletes in an upsert, and closes in a history, the keys that the rows lack.
	EndsMissing bool
	// KeepsOnNull leaves a stored value where the row has none.
	KeepsOnNull bool
	At          time.Time // from when a history's new versions hold
	Rows        Rows
	Keys        []int        // positions in the rows' schema
	Permit      func() error // is asked just before the commit
	Log         *slog.Logger
}

// Write changes a table in one transaction.
func (a Address) Write(ctx context.Context, l *Load) error {
	return a.transact(ctx, l.Create, l.Permit, func(s session) error { return (&write{s, a.dialect.syntax(), l}).change(ctx) })
}

func (a Address) transact(ctx context.Context, create bool, permit func() error, change func(session) error) error {
	return a.dialect.connect(ctx, a, create, func(s session) error {
		if err := change(s); err != nil {
			return a.coded(err)
		}
		if err := cmp.Or(permit(), ctx.Err()); err != nil {
			return err
		}
		// To break off a commit would leave its outcome unknown.
		return a.coded(s.commit(context.WithoutCancel(ctx)))
	})
}

// write is a load in progress.
type write struct {
	session
	*syntax
	*Load
}

func (w *write) change(ctx context.Context) error {
	if err := w.checkNames(w.Schema, w.Table); err != nil {
		return err
	}
	if err := w.begin(ctx, w.Target); err != nil {
		return err
	}
	stored, err := w.describe(ctx, w.Target)
	switch {
	case err != nil:
		return err
	case len(stored) == 0 && !w.Create:
		return &sdk.Failure{Place: sdk.At("table"), Code: "tableNotFound", Message: fmt.Sprintf("there is no table %q; set create = true to make it", w.Target)}
	case len(stored) == 0:
		return w.fillNew(ctx)
	}
	if err := w.refuseToEmpty(ctx); err != nil {
		return err
	}
	if w.Create {
		changed, err := w.evolve(ctx, stored)
		if err == nil && changed {
			stored, err = w.describe(ctx, w.Target)
		}
		if err != nil {
			return err
		}
	}
	columns, err := match(stored, w.Load)
	switch {
	case err != nil:
		return err
	case w.Mode == Upsert:
		return w.upsert(ctx, columns)
	case w.Mode == History:
		return w.keepHistory(ctx, stored, columns)
	case w.Mode == Replace:
		// TRUNCATE would wait for every reader, and in MySQL it commits.
		if err := w.exec(ctx, "DELETE FROM "+w.name(w.Target)); err != nil {
			return err
		}
	}
	return w.appendRows(ctx, columns)
}

func (w *write) fillNew(ctx context.Context) error {
	draft, err := w.define(ctx)
	if err != nil {
		return err
	}
	columns, err := w.describe(ctx, draft)
	if err != nil {
		return err
	}
	for _, i := range w.Keys {
		columns[i].isKey = true
	}
	rows := w.Rows
	if w.Mode == History {
		rows = firstVersions{rows, w.At}
	}
	return w.insert(ctx, draft, columns[:len(rows.Schema())], rows)
}

func (w *write) appendRows(ctx context.Context, columns []column) error {
	if len(columns) == 0 {
		return nil
	}
	if staged, err := w.needsStaging(ctx, w.Target, columns); err != nil {
		return err
	} else if !staged {
		return w.insert(ctx, w.Target, columns, w.Rows)
	}
	if err := w.stageRows(ctx, columns, nil); err != nil {
		return err
	}
	return w.exec(ctx, fmt.Sprintf("%s SELECT %s FROM %s", w.insertFrom(w.Target, names(columns)), w.list("", names(columns)), stagedRows))
}

func (w *write) refuseToEmpty(ctx context.Context) error {
	if w.Rows.Len() > 0 || w.AllowEmpty || (w.Mode != Replace && !w.EndsMissing) {
		return nil
	}
	if found, err := w.finds(ctx, w.name(w.Target)); err != nil || !found {
		return err
	}
	message := fmt.Sprintf("there are no rows to put in place of those in %q, so it is left as it was; if it may be emptied, set allowEmpty = true", w.Target)
	return &sdk.Failure{Place: sdk.At("mode"), Code: "empty", Message: message}
}

func schemaOf(columns []column) table.Schema {
	schema := make(table.Schema, len(columns))
	for i, c := range columns {
		schema[i].Name = c.name
	}
	return schema
}

// match returns the table's column for each of the rows'.
func match(columns []column, l *Load) ([]column, error) {
	have := schemaOf(columns)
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
	for _, i := range l.Keys {
		matched[i].isKey = true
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
