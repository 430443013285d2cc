// Package zone turns times without a zone into instants, and back.
package zone

import (
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/sdk/table"
)

// The values of repeatedTime.
const (
	Earlier = "earlier"
	Later   = "later"
)

// Load finds a zone by its IANA name.
func Load(name string) (*time.Location, error) {
	// Local would make the result depend on the machine.
	if zone, err := time.LoadLocation(name); err == nil && name != "" && name != "Local" {
		return zone, nil
	}
	return nil, fmt.Errorf(`unknown time zone %.60q; write it like "Europe/Paris" or "UTC"`, name)
}

// Clock says whose clocks a datetime was read from.
type Clock struct {
	Zone *time.Location
	// Repeated chooses between the two instants of a time that the clocks showed twice. If empty, such a time is an error.
	Repeated string
}

// UTC is the clock that never skips or repeats, and so gives no error.
var UTC = Clock{Zone: time.UTC}

// ClockOf returns the clock of a source's settings. Without a timezone it has no zone.
func ClockOf(timezone, repeatedTime string) (clock Clock, err error) {
	clock.Repeated = repeatedTime
	if timezone != "" {
		clock.Zone, err = Load(timezone)
	}
	return clock, err
}

// Instant returns the timestamp at which the clocks showed a datetime, or a date's midnight. Other values stay as they are.
func (c Clock) Instant(v table.Value) (table.Value, error) {
	if v.Type() != table.Datetime && v.Type() != table.Date {
		return v, nil
	}
	// No zone is a day from UTC, or has changed twice within two, so the offsets a day either way are the only ones.
	shown := v.Time()
	before, after := c.offsetAt(shown.Add(-24*time.Hour)), c.offsetAt(shown.Add(24*time.Hour))
	first, second := shown.Add(-before), shown.Add(-after)
	if before == after {
		return table.TimestampValue(first), nil
	}
	switch isFirst, isSecond := c.offsetAt(first) == before, c.offsetAt(second) == after; {
	case !isFirst && !isSecond:
		return v, fmt.Errorf("the clocks of %s skipped %s; correct the time, or the zone", c.Zone, table.DatetimeValue(shown))
	case isFirst && isSecond && c.Repeated == "":
		return v, fmt.Errorf(`the clocks of %s showed %s twice; say which is meant with a repeatedTime of %q or %q`, c.Zone, table.DatetimeValue(shown), Earlier, Later)
	case isFirst && (!isSecond || c.Repeated == Earlier):
		return table.TimestampValue(first), nil
	}
	return table.TimestampValue(second), nil
}

func (c Clock) offsetAt(t time.Time) time.Duration {
	_, seconds := t.In(c.Zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Zoned returns the type with timestamps in place of datetimes, in lists too.
func Zoned(typ table.Type) table.Type {
	switch {
	case typ.IsList():
		return table.ListOf(Zoned(typ.Elem()))
	case typ == table.Datetime:
		return table.Timestamp
	}
	return typ
}

// Schema is [Zoned] for each column.
func Schema(columns table.Schema) table.Schema {
	zoned := slices.Clone(columns)
	for i := range zoned {
		zoned[i].Type = Zoned(zoned[i].Type)
	}
	return zoned
}

// Column returns the cells as the type that [Zoned] gives. With an error it returns the row at fault.
func (c Clock) Column(cells *table.Column) (_ *table.Column, row int, _ error) {
	typ := Zoned(cells.Type())
	if typ == cells.Type() {
		return cells, 0, nil
	}
	instants := table.NewBuilder(typ, cells.Len())
	for row := range cells.Len() {
		v, err := c.Value(cells.Value(row))
		if err != nil {
			return nil, row, err
		}
		instants.Append(v)
	}
	return instants.Finish().WithStyles(cells.Styles()), 0, nil
}

// Value is [Clock.Column] for one cell.
func (c Clock) Value(v table.Value) (table.Value, error) {
	switch {
	case v.Type() == table.Datetime:
		return c.Instant(v)
	case !v.Type().IsList():
		return v, nil
	}
	elems, _, err := c.Column(v.List())
	if err != nil {
		return v, err
	}
	return table.ListValue(elems), nil
}
