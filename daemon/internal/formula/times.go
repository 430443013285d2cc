package formula

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// moment gives a time, or a text for momentOf to read. Only of a literal is it known which type of time that is.
func (c *call) moment(arg *node) *node {
	if known := convert.Moment(arg.literal.Text()); arg.typ == table.Text && !known.IsNull() {
		parsed := literal(known)
		parsed.span, parsed.fromText = arg.span, true
		return parsed
	}
	switch {
	case arg.rowsOf != nil:
	case arg.typ.IsTime():
		return arg
	case arg.typ == table.Null:
		return c.widen(arg, table.Date)
	case arg.typ == table.Text, arg.typ == table.JSON:
		return c.text(arg)
	}
	return c.mismatch(arg, "a date", "read it with parseDate")
}

func momentOf(v table.Value) (table.Value, error) {
	if v.Type() != table.Text {
		return v, nil
	}
	moment := convert.Moment(v.Text())
	if moment.IsNull() {
		return moment, fmt.Errorf("%s is not a date such as 2026-03-01; read other spellings with parseDate", convert.Show(v))
	}
	return moment, nil
}

// momentAs reads a time or its text as a datetime or a timestamp. A date is its midnight, and no zone is UTC.
func momentAs(typ table.Type, v table.Value) (table.Value, error) {
	v, err := momentOf(v)
	switch {
	case err != nil || v.IsNull():
		return v, err
	case typ == table.Datetime && v.Type() == table.Timestamp:
		return v, table.Clash(typ, v.Type())
	}
	return convert.Time(typ, v.Time().UnixMicro()), nil
}

// timeAs gives a datetime or a timestamp, whichever typ is.
func (c *call) timeAs(typ table.Type, arg *node) *node {
	if arg = c.moment(arg); !arg.fromText || typ == table.Datetime {
		c.refuseClash(arg, typ)
	}
	if arg.typ == typ || arg.typ == table.Date {
		return c.widen(arg, typ)
	}
	return c.on(arg).mapsValue(typ, func(v table.Value) (table.Value, error) { return momentAs(typ, v) })
}

// timeOfDay gives a datetime as it is, and any other time as a timestamp.
func (c *call) timeOfDay(arg *node) *node {
	if arg = c.moment(arg); arg.typ == table.Datetime {
		return arg
	}
	return c.timeAs(table.Timestamp, arg)
}

// onOneClock gives moments that are to be compared as all datetimes, or all timestamps.
func (c *call) onOneClock(args []*node) []*node {
	typ := table.Timestamp
	if slices.ContainsFunc(args, func(arg *node) bool { return arg.typ == table.Datetime && !arg.fromText }) {
		typ = table.Datetime
	}
	times := make([]*node, len(args))
	for i, arg := range args {
		times[i] = c.timeAs(typ, arg)
	}
	return times
}

// refuseClash rejects a value that is to meet one of another type, if just one of them has a zone.
// A text in quotes that has a zone counts as a timestamp, since it could never equal a datetime.
func (c *call) refuseClash(arg *node, other table.Type) {
	typ := arg.typ
	if typ == table.Text && convert.Moment(arg.literal.Text()).Type() == table.Timestamp {
		typ = table.Timestamp
	}
	if err := table.Clash(typ, other); err != nil {
		c.reject(arg.span, "%v", err)
	}
}
