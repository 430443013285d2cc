package sqlquery

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const codeCursor = "cursor"

// mostOffset is the farthest that a zone is from UTC.
const mostOffset = 14 * time.Hour

// tracker keeps back the rows that earlier runs have given, and finds the cursor's next position.
type tracker struct {
	output
	op       sdk.Op
	info     sdk.Info
	cursor   *cursor
	isSQLite bool
	sieve    *sieve // nil where the cursor does not look back
	earlier  window

	hasher
	at               int
	identity, all    []int
	returned         int64
	hasFallen        bool // the column's values did not come in rising order
	limits           []database.Limit
	latest, greatest table.Value
	prints           []imprint
	pruneAt          int
	forgotten        []mark // the greatest of each lot of prints that there was no room for
}

func newTracker(op sdk.Op, c *cursor, statement *database.Statement, isSQLite bool, out output) (*tracker, error) {
	t := &tracker{output: out, op: op, info: op.Info(), cursor: c, limits: statement.Limits(), isSQLite: isSQLite}
	if saved := c.saved(t.info.State); isAfterTime(saved, t.info.Run.StartedAt.AddDate(1, 0, 0)) && !c.isExact() && len(t.info.Notes) == 0 {
		return nil, t.fail("the cursor stands at %s, which hides every new row; set start to where it should go on, and use weft reset", saved)
	}
	if c.isExact() {
		return t, nil
	}
	if c.LookBack.IsNull() && statement.Aggregates() {
		op.Log().Info("the query combines rows, so the cursor does not look back, which would count some twice")
		return t, nil
	}
	if len(t.info.Notes) > 0 {
		var err error
		if t.earlier, err = readWindow(t.info.Notes); err != nil {
			return nil, t.fail("%v", err)
		}
	}
	if t.earlier.column != c.Column {
		t.earlier = window{}
	}
	t.sieve = newSieve(t.earlier.rows, out.Row)
	return t, nil
}

func (t *tracker) fail(format string, args ...any) error {
	return &sdk.Failure{Place: sdk.At("cursor"), Code: codeCursor, Message: fmt.Sprintf(format, args...)}
}

func (t *tracker) Columns(schema table.Schema) error {
	for i, name := range append([]string{t.cursor.Column}, t.cursor.Key...) {
		at, err := schema.Lookup(name)
		if err != nil {
			return &sdk.Failure{Place: sdk.At("cursor", []string{"column", "key"}[min(i, 1)]), Code: "columns", Message: "the query's result has " + err.Error()}
		}
		t.identity = append(t.identity, at)
	}
	t.at = t.identity[0]
	if len(t.cursor.Key) == 0 {
		t.identity = append(t.identity, 0)
	}
	for at := range schema {
		t.all = append(t.all, at)
	}
	return t.output.Columns(schema)
}

func (t *tracker) Row(values []table.Value) error {
	t.returned++
	v := values[t.at]
	switch {
	case v.IsNull():
		return t.output.Row(values)
	case !isOrdered(v.Type()), v.Type() == table.Float && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		message := fmt.Sprintf("column %q has the %s %.40s, which cannot be a cursor", t.cursor.Column, v.Type(), v)
		return &sdk.Failure{Place: sdk.At("cursor", "column"), Code: "badInput", Message: message}
	case t.sieve != nil && isAfterTime(v, t.info.Run.StartedAt):
		// It would hide every row until its time. Its print keeps it from being given again.
	case t.greatest.IsNull() || isAfter(v, t.greatest):
		t.greatest = v
	case v.Type() != table.Text && isAfter(t.greatest, v): // texts are in the database's own order
		t.hasFallen = true
	}
	if t.sieve == nil {
		return t.output.Row(values)
	}
	t.latest = v
	p := imprint{mark: markOf(v), identity: t.sum(values, t.identity), content: t.sum(values, t.all)}
	if t.prints = append(t.prints, p); len(t.prints) > t.pruneAt {
		t.prune()
	}
	return t.sieve.row(p, values)
}

// nextBound never goes back, since the rows below the last one have no prints.
func (t *tracker) nextBound() table.Value {
	bound := t.cursor.bound(t.info)
	if t.greatest.IsNull() {
		return bound
	}
	from := t.greatest
	if t.isSQLite && from.Type() == table.Timestamp && len(t.limits) == 0 {
		// It compares times as texts, and that of a later time may show an earlier hour, west of Greenwich.
		from = table.TimestampValue(from.Time().Add(-mostOffset))
	}
	if lower := t.cursor.below(from); !isAfter(like(bound, lower), lower) {
		return lower
	}
	return bound
}

// keptFrom returns the least value that the next run's query may return.
func (t *tracker) keptFrom() mark {
	bound := like(t.nextBound(), t.latest)
	if t.isSQLite && bound.Type().IsTime() {
		// It compares times as texts, in which a T or an offset can put an earlier one later.
		bound = table.DateValue(bound.Time().Add(-mostOffset))
	}
	return markOf(bound)
}

func (t *tracker) prune() {
	from := t.keptFrom()
	t.prints = slices.DeleteFunc(t.prints, func(p imprint) bool { return !p.reaches(from) })
	if len(t.prints) > maxWindowRows {
		// Later rows may yet move the cursor past them all.
		most := t.prints[0].mark
		for _, p := range t.prints {
			most = mark{max(most.number, p.number), max(most.text, p.text)}
		}
		t.prints, t.forgotten = t.prints[:0], append(t.forgotten, most)
	}
	t.pruneAt = 2*len(t.prints) + 4096
}

// fullLimit returns the limit that may have kept rows out of the result, or nil.
func (t *tracker) fullLimit() *database.Limit {
	if at := slices.IndexFunc(t.limits, func(l database.Limit) bool { return l.Rows == t.returned }); at >= 0 {
		return &t.limits[at]
	}
	return nil
}

func (t *tracker) finish(ctx context.Context) error {
	if limit := t.fullLimit(); limit != nil && (!limit.IsRising || (limit.IsOuter && t.hasFallen)) {
		return t.fail("the query's LIMIT of %d may have left out rows below the greatest %[2]s, which no later run would read; put ORDER BY %[2]s, ascending, before it",
			limit.Rows, t.cursor.Column)
	}
	if t.sieve != nil {
		if err := t.saveWindow(); err != nil {
			return err
		}
	}
	// A query that itself looks back from the cursor must not move it back.
	if err := t.output.finish(ctx); err != nil || t.greatest.IsNull() || isAfter(like(t.cursor.position(t.info.State), t.greatest), t.greatest) {
		return err
	}
	if t.sieve == nil && len(t.info.Notes) > 0 {
		if err := t.op.SaveNotes(nil); err != nil {
			return err
		}
	}
	return t.op.SaveState(table.Record{{Name: t.cursor.Column, Value: t.greatest}})
}

func (t *tracker) saveWindow() error {
	absent, err := t.sieve.finish(len(t.cursor.Key) > 0)
	if err != nil {
		return err
	}
	if t.sieve.changed > 0 {
		t.op.Log().Info(fmt.Sprintf("left out %d rows that have changed since they were read; if they are new ones, set cursor.key", t.sieve.changed))
	}
	const wayOn = `lower cursor.lookBack, or set it to "none" if no row can come late or share the greatest value`
	if t.sieve.given == 0 {
		if t.fullLimit() != nil {
			return t.fail("the query's LIMIT of %d is full of rows that were read before, so it cannot reach new ones; raise it, %s", t.returned, wayOn)
		}
		t.greatest = table.Value{} // nothing has moved
		return nil
	}
	t.prints = append(t.prints, absent...)
	t.prune()
	if from := t.keptFrom(); slices.ContainsFunc(t.forgotten, func(m mark) bool { return m.reaches(from) }) {
		return t.fail("over %d rows lie so near the cursor that each must be remembered; %s", maxWindowRows, wayOn)
	}
	next := window{column: t.cursor.Column, bound: t.nextBound(), rows: t.prints}
	return t.op.SaveNotes(next.encode())
}
