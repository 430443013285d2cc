package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// A version holds from its valid_from up to, but not at, its valid_to, which is null while it is the latest.
const validFrom, validTo = "valid_from", "valid_to"

// CheckHistory refuses rows that have a column of those that a history keeps for itself.
func CheckHistory(schema table.Schema) error {
	for _, name := range []string{validFrom, validTo} {
		if schema.Find(name) >= 0 {
			return sdk.Failf("columns", "a history sets the column %q itself; rename that of the rows", name)
		}
	}
	return nil
}

// period is the two columns of a history, and the load's time as a literal for each.
type period struct {
	from, to     column
	start, end   string
	isSecondLoad bool // at this time
}

func (w *write) findPeriod(ctx context.Context, stored []column) (p period, _ error) {
	for i, name := range []string{validFrom, validTo} {
		at := schemaOf(stored).Find(name)
		if at < 0 || !stored[at].typ.IsTime() {
			return p, sdk.Failf("columns", "the table %q has no column of times %q, so it is no history; write to a new table with create = true", w.Target, name)
		}
		now, err := stored[at].fit(table.TimestampValue(w.At))
		if err != nil {
			return p, sdk.Failf("badInput", "the column %q cannot hold the run's scheduled time: %v", stored[at].name, err)
		}
		if i == 0 {
			p.from, p.start = stored[at], w.moment(stored[at], now)
		} else {
			p.to, p.end = stored[at], w.moment(stored[at], now)
		}
	}
	if p.to.replacesNull {
		return p, sdk.Failf("columns", "the column %q must take null, which marks a key's latest version", p.to.name)
	}
	reaches := func(operator string) (bool, error) {
		return w.finds(ctx, fmt.Sprintf("%s WHERE %s %s %s OR %s %[3]s %[6]s", w.name(w.Target), w.quote(p.from.name), operator, p.start, w.quote(p.to.name), p.end))
	}
	var err error
	if p.isSecondLoad, err = reaches(">="); err != nil || !p.isSecondLoad {
		return p, err
	}
	if isLate, err := reaches(">"); err != nil || !isLate {
		return p, err
	}
	return p, &sdk.Failure{Place: sdk.At("mode"), Code: "history", Message: fmt.Sprintf(
		"%q has changes from after this run's scheduled time, %s, and a history only grows at its end; run it for a later time", w.Target, table.TimestampValue(w.At))}
}

func (w *write) keepHistory(ctx context.Context, stored, columns []column) error {
	p, err := w.findPeriod(ctx, stored)
	if err != nil {
		return err
	}
	target, from, to := w.name(w.Target), w.quote(p.from.name), w.quote(p.to.name)
	// A version that ends as it starts never held.
	end := func(condition string) error {
		return w.execAll(ctx,
			when(p.isSecondLoad, fmt.Sprintf("DELETE FROM %s WHERE %s = %s AND %s", target, from, p.start, condition)),
			fmt.Sprintf("UPDATE %s SET %s = %s WHERE %[2]s IS NULL AND %[4]s", target, to, p.end, condition))
	}
	if len(columns) == 0 {
		if w.EndsMissing {
			return end("TRUE")
		}
		return nil
	}
	m, err := w.startMerge(ctx, columns, p.from.name)
	if err == nil {
		err = m.findChanges(ctx, to)
	}
	if err != nil {
		return err
	}
	same, all := m.same("t", "s"), names(columns)
	err = w.execAll(ctx,
		when(p.isSecondLoad, fmt.Sprintf("DELETE FROM %s WHERE %s = %s AND %s", target, from, p.start, m.isIn(changedRows))),
		w.update(w.Target, changedRows, fmt.Sprintf("%s AND t.%s IS NULL", same, to), []string{p.to.name}, []string{p.end}),
		// The second load may undo what the first one changed.
		when(p.isSecondLoad, w.update(w.Target, changedRows,
			fmt.Sprintf("%s AND t.%s = %s AND NOT (%s)", same, to, p.end, m.hasChanged(m.values(false))), []string{p.to.name}, []string{"NULL"})),
		fmt.Sprintf("%s SELECT %s, %s, NULL FROM %s AS s WHERE NOT EXISTS (SELECT 1 FROM %s AS t WHERE %s AND t.%s IS NULL)",
			w.insertFrom(w.Target, append(all, p.from.name, p.to.name)), w.list("s.", all), p.start, changedRows, target, same, to))
	if err != nil || !w.EndsMissing {
		return err
	}
	// Every row now has its open version, so a count tells whether a second join would find any others.
	hasOthers, err := w.finds(ctx, fmt.Sprintf("(SELECT count(*) AS n FROM %s WHERE %s IS NULL) AS latest WHERE n <> %d", target, to, w.Rows.Len()))
	if err != nil || !hasOthers {
		return err
	}
	return end("NOT " + m.isIn(stagedRows))
}

// findChanges copies the few rows that differ from their key's latest version, so that only one step reads them all.
func (m *merge) findChanges(ctx context.Context, to string) error {
	if err := m.stage(ctx, changedRows, m.Target, m.columns, m.key); err != nil {
		return err
	}
	values := m.values(m.KeepsOnNull)
	if err := m.exec(ctx, fmt.Sprintf("%s SELECT %s FROM %s AS s LEFT JOIN %s AS t ON %s AND t.%s IS NULL WHERE t.%s IS NULL OR %s",
		m.insertFrom(Target{Table: changedRows}, names(m.columns)), strings.Join(values, ", "), stagedRows, m.target, m.same("t", "s"), to,
		m.quote(m.key[0].name), m.hasChanged(values))); err != nil {
		return err
	}
	return m.refuseReplacedNulls(ctx, changedRows, "TRUE")
}

// hasChanged is the condition that the stored row t does not have these values.
func (m *merge) hasChanged(values []string) string {
	parts := []string{"FALSE"}
	for i, c := range m.columns {
		if !slices.Contains(m.Keys, i) {
			parts = append(parts, m.differs(c, values[i], "t."+m.quote(c.name)))
		}
	}
	return anyOf(parts)
}

// anyOf nests its conditions evenly, as SQLite limits the depth of an expression.
func anyOf(conditions []string) string {
	if half := len(conditions) / 2; half > 0 {
		return "(" + anyOf(conditions[:half]) + " OR " + anyOf(conditions[half:]) + ")"
	}
	return conditions[0]
}

// firstVersions is rows with the time from which they hold.
type firstVersions struct {
	Rows
	at time.Time
}

func (f firstVersions) Schema() table.Schema {
	return append(slices.Clip(f.Rows.Schema()), table.Field{Name: validFrom, Type: table.Timestamp})
}

func (f firstVersions) Each(do func(*table.Batch) error) error {
	return f.Rows.Each(func(batch *table.Batch) error {
		from := table.NewInts(table.Timestamp, slices.Repeat([]int64{f.at.UnixMicro()}, batch.Len()), nil)
		return do(table.NewBatch(f.Schema(), append(slices.Clip(batch.Columns()), from), batch.Len()))
	})
}
