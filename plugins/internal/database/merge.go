package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// keyPart is a column of a unique index. Only SQLite needs its collation.
type keyPart struct{ name, collation string }

// These tables are temporary, and so private to their connection.
const stagedRows, changedRows = "weft_staged_rows", "weft_changed_rows"

func (w *write) stageRows(ctx context.Context, columns []column, key []keyPart) error {
	if strings.EqualFold(w.Table, stagedRows) || strings.EqualFold(w.Table, changedRows) {
		return fmt.Errorf("weft keeps the name %s for itself", w.Table)
	}
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].replacesNull = columns[i].replacesNull && !w.KeepsOnNull
		columns[i].keepsApart = columns[i].keepsApart && columns[i].typ == w.Rows.Schema()[i].Type
	}
	if err := w.stage(ctx, stagedRows, w.Target, columns, key); err != nil {
		return err
	}
	return w.insert(ctx, Target{Table: stagedRows}, columns, w.Rows)
}

// merge is the rows in a staging table s, on their way to the stored ones t.
//
// The databases' own upserts would let two rows that only a collation makes equal overwrite each other, and MySQL's
// would update a row that matches on some other unique key.
type merge struct {
	*write
	columns []column
	key     []keyPart
	target  string
}

// startMerge needs a unique index on the keys and any further columns.
func (w *write) startMerge(ctx context.Context, columns []column, further ...string) (*merge, error) {
	indexes, err := w.uniqueKeys(ctx, w.Target)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, i := range w.Keys {
		keys = append(keys, columns[i].name)
	}
	keys = append(keys, further...)
	at := slices.IndexFunc(indexes, func(index []keyPart) bool {
		return len(index) == len(keys) && !slices.ContainsFunc(index, func(part keyPart) bool { return !slices.Contains(keys, part.name) })
	})
	if at < 0 {
		message := fmt.Sprintf("the mode %s needs a primary key or unique index on exactly %s, and the table %q has none", w.Mode, suggest.List(keys), w.Target)
		return nil, &sdk.Failure{Place: sdk.At("keys"), Code: "columns", Message: message}
	}
	key := slices.DeleteFunc(indexes[at], func(part keyPart) bool { return slices.Contains(further, part.name) })
	return &merge{w, columns, key, w.name(w.Target)}, w.stageRows(ctx, columns, key)
}

// same is the condition that the stored row t has the key of the staged row s.
func (m *merge) same(t, s string) string {
	parts := make([]string, len(m.key))
	for i, part := range m.key {
		parts[i] = fmt.Sprintf("%[1]s.%[3]s = %[2]s.%[3]s%[4]s", t, s, m.quote(part.name), m.collated(part))
	}
	return strings.Join(parts, " AND ")
}

// isIn is a condition for a statement on the target that gives it no alias, as a DELETE cannot everywhere.
func (m *merge) isIn(staged string) string {
	return fmt.Sprintf("EXISTS (SELECT 1 FROM %s WHERE %s)", staged, m.same(m.target, staged))
}

// values returns what each column is to hold.
func (m *merge) values(keepOnNull bool) []string {
	values := make([]string, len(m.columns))
	for i, c := range m.columns {
		values[i] = "s." + m.quote(c.name)
		if keepOnNull && !slices.Contains(m.Keys, i) {
			values[i] = fmt.Sprintf("COALESCE(%s, t.%s)", values[i], m.quote(c.name))
		}
	}
	return values
}

// refuseReplacedNulls looks among the staged rows s that meet a condition for the nulls that stageRows let through.
func (m *merge) refuseReplacedNulls(ctx context.Context, staged, condition string) error {
	for _, c := range m.columns {
		if !c.replacesNull || !m.KeepsOnNull {
			continue
		}
		if found, err := m.finds(ctx, fmt.Sprintf("%s AS s WHERE s.%s IS NULL AND %s", staged, m.quote(c.name), condition)); err != nil {
			return err
		} else if found {
			return sdk.Failf("badInput", "column %q, in a new row: %v", c.name, errReplacedNull)
		}
	}
	return nil
}

// execAll passes over an empty statement.
func (w *write) execAll(ctx context.Context, statements ...string) (err error) {
	for _, statement := range statements {
		if statement != "" && err == nil {
			err = w.exec(ctx, statement)
		}
	}
	return err
}

func when(condition bool, statement string) string {
	if condition {
		return statement
	}
	return ""
}

func (w *write) upsert(ctx context.Context, columns []column) error {
	if len(columns) == 0 {
		return w.execAll(ctx, when(w.EndsMissing, "DELETE FROM "+w.name(w.Target)))
	}
	m, err := w.startMerge(ctx, columns)
	if err != nil {
		return err
	}
	isNew := fmt.Sprintf("NOT EXISTS (SELECT 1 FROM %s AS t WHERE %s)", m.target, m.same("t", "s"))
	if err := m.refuseReplacedNulls(ctx, stagedRows, isNew); err != nil {
		return err
	}
	var others, values []string
	for i, value := range m.values(w.KeepsOnNull) {
		if !slices.Contains(w.Keys, i) {
			others, values = append(others, columns[i].name), append(values, value)
		}
	}
	return w.execAll(ctx,
		when(w.EndsMissing, fmt.Sprintf("DELETE FROM %s WHERE NOT %s", m.target, m.isIn(stagedRows))),
		when(others != nil, w.update(w.Target, stagedRows, m.same("t", "s"), others, values)),
		fmt.Sprintf("%s SELECT %s FROM %s AS s WHERE %s", w.insertFrom(w.Target, names(columns)), w.list("s.", names(columns)), stagedRows, isNew))
}

// groupKeys gathers rows of an index's name, a column and a collation, which are ordered by index.
func groupKeys(rows [][]string) (indexes [][]keyPart) {
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			indexes = append(indexes, nil)
		}
		indexes[len(indexes)-1] = append(indexes[len(indexes)-1], keyPart{row[1], row[2]})
	}
	return indexes
}
