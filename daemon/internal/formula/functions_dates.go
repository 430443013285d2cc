package formula

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/strftime"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

var aTimeOfDay = need{coerce: (*call).timeOfDay}

var dateFunctions = []*function{
	{
		signature: "addDays(date, n)", takes: []need{aMoment, aWhole}, bind: shifts(func(t time.Time, n int) time.Time { return t.AddDate(0, 0, n) }),
		help: "The date or time n days later, or earlier for a negative n.", example: `addDays("2026-12-30", 3)`, result: `"2027-01-02"`,
	},
	{
		signature: "addMonths(date, n)", takes: []need{aMoment, aWhole}, bind: shifts(addMonths),
		help: "The same day n months later, or that month's last day if it is shorter.", example: `addMonths("2026-03-31", 1)`, result: `"2026-04-30"`,
	},
	{
		signature: "addYears(date, n)", takes: []need{aMoment, aWhole}, bind: shifts(func(t time.Time, n int) time.Time { return addMonths(t, 12*n) }),
		help: "The same day n years later; 29 February becomes the 28th where it must.", example: `addYears("2028-02-29", 1)`, result: `"2029-02-28"`,
	},
	{
		signature: "addHours(date, n)", takes: []need{aTimeOfDay, aNumber}, bind: addHours,
		help: "The time n hours later; n may have a fraction. A datetime gives a datetime, and a date counts as its midnight in UTC.", example: `addHours("2026-03-02", 9.5)`, result: `"2026-03-02T09:30:00Z"`,
	},
	{
		signature: "dateDiff(later, earlier, unit)", takes: []need{aMoment, aMoment, units.need()}, bind: dateDiff,
		help:    "How many whole years, quarters, months, weeks, days, hours, minutes, seconds or milliseconds lie between the two. It is negative if later is the earlier.",
		example: `dateDiff("2026-03-02", "2025-12-25", "weeks")`, result: `9`,
	},
	{
		signature: "year(date)", takes: []need{aTimeOfDay}, bind: datePart(time.Time.Year),
		help: "The year. Here and below, a timestamp is read in UTC; inZone gives it in another zone.", example: `year("2026-03-02")`, result: `2026`,
	},
	{
		signature: "month(date)", takes: []need{aTimeOfDay}, bind: datePart(func(t time.Time) int { return int(t.Month()) }),
		help: "The month, from 1 to 12.", example: `month("2026-03-02")`, result: `3`,
	},
	{
		signature: "quarter(date)", takes: []need{aTimeOfDay}, bind: datePart(func(t time.Time) int { return (int(t.Month()) + 2) / 3 }),
		help: "The quarter of the year, from 1 to 4.", example: `quarter("2026-07-01")`, result: `3`,
	},
	{
		signature: "day(date)", takes: []need{aTimeOfDay}, bind: datePart(time.Time.Day),
		help: "The day of the month.", example: `day("2026-03-02")`, result: `2`,
	},
	{
		signature: "weekday(date)", takes: []need{aTimeOfDay}, bind: datePart(func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }),
		help: "The day of the week, from 1 for Monday to 7 for Sunday.", example: `weekday("2026-03-02")`, result: `1`,
	},
	{
		signature: "hour(time)", takes: []need{aTimeOfDay}, bind: datePart(time.Time.Hour),
		help: "The hour, from 0 to 23.", example: `hour("2026-03-02 17:45")`, result: `17`,
	},
	{
		signature: "minute(time)", takes: []need{aTimeOfDay}, bind: datePart(time.Time.Minute),
		help: "The minute, from 0 to 59.", example: `minute("2026-03-02 17:45")`, result: `45`,
	},
	{
		signature: "formatDate(date, pattern[, zone])", takes: []need{aMoment, layouts.need(), zones.need()}, bind: formatDate,
		help:    "Writes a date or time by a strftime pattern. A timestamp is shown in the zone, or in UTC. A date is the same day in every zone, and a datetime takes none.",
		example: `formatDate(scheduledAt(), "%a %-d %b, %H:%M", "Asia/Kolkata")`, result: `"Mon 2 Mar, 11:30"`,
	},
	{
		signature: "parseDate(text, pattern[, zone, repeatedTime])", takes: []need{aText, readableLayouts.need(), zones.need(), repeatedTimes.need()}, bind: parseDate,
		help:    "Reads text by a strftime pattern. It gives a timestamp if the pattern has %z or a zone is given, as for toTimestamp; otherwise a datetime if the pattern has a time of day, or else a date.",
		example: `parseDate("2.3.2026", "%d.%m.%Y")`, result: `"2026-03-02"`,
	},
	{
		signature: "inZone(timestamp, zone)", takes: []need{aMoment, zones.need()}, bind: inZone,
		help:    "The datetime that the zone's clocks showed at that instant.",
		example: `inZone(scheduledAt(), "America/Lima")`, result: `"2026-03-02 01:00:00"`,
	},
	{
		signature: "now()",
		help:      "The time at which the run started. It is the same for every row and node.", example: `now()`, result: `"2026-03-02T06:00:04Z"`,
		bind: func(c *call) *node { return literal(table.TimestampValue(c.info.Run.StartedAt)) },
	},
	{
		signature: "today()",
		help:      "The date of the run's scheduled time, in the schedule's zone, so a late run sees its own day.", example: `today()`, result: `"2026-03-02"`,
		bind: func(c *call) *node { return literal(table.DateValue(c.info.Run.ScheduledAt)) },
	},
	{
		signature: "scheduledAt()",
		help:      "The time for which the run was scheduled.", example: `scheduledAt()`, result: `"2026-03-02T06:00:00Z"`,
		bind: func(c *call) *node { return literal(table.TimestampValue(c.info.Run.ScheduledAt)) },
	},
}

var (
	layouts = compiled[*strftime.Layout]{compile: func(pattern string) (*strftime.Layout, error) {
		if !strings.Contains(pattern, "%") {
			return nil, fmt.Errorf(`the date pattern %.60q has no directive, so every date would give that same text; write one like "%%Y-%%m-%%d"`, pattern)
		}
		return strftime.Compile(pattern)
	}}
	readableLayouts = compiled[*strftime.Layout]{compile: func(pattern string) (*strftime.Layout, error) {
		layout, err := strftime.Compile(pattern)
		if err != nil {
			return nil, err
		}
		return layout, layout.CanParse()
	}}
	units = compiled[unit]{compile: func(name string) (unit, error) {
		var names []string
		for _, u := range timeUnits {
			if names = append(names, u.name); strings.EqualFold(u.name, name) || strings.EqualFold(u.name, name+"s") {
				return u, nil
			}
		}
		return unit{}, fmt.Errorf("unknown unit %.60q; %s", name, suggest.Hint(name, "the units", names))
	}}
)

// unit is a number of months, or else a length of time.
type unit struct {
	name   string
	months int
	length time.Duration
}

var timeUnits = []unit{
	{"years", 12, 0}, {"quarters", 3, 0}, {"months", 1, 0}, {"weeks", 0, 7 * 24 * time.Hour}, {"days", 0, 24 * time.Hour},
	{"hours", 0, time.Hour}, {"minutes", 0, time.Minute}, {"seconds", 0, time.Second}, {"milliseconds", 0, time.Millisecond},
}

func addMonths(t time.Time, n int) time.Time {
	later := t.AddDate(0, n, 0)
	if later.Day() != t.Day() {
		return later.AddDate(0, 0, -later.Day())
	}
	return later
}

func timeValue(typ table.Type, t time.Time) table.Value {
	if typ == table.Date {
		return table.DateValue(t)
	}
	return convert.Time(typ, t.UnixMicro())
}

func inCalendar(t time.Time) bool { return t.Year() >= 0 && t.Year() <= 9999 }

func outsideCalendar(in *operands, i int) error {
	return fmt.Errorf("%s and %s overflow the years 0 to 9999", convert.Show(in.value(0, i)), convert.Show(in.value(1, i)))
}

func shifts(shift func(t time.Time, n int) time.Time) func(*call) *node {
	return shiftsByRow(func(*operands) rowShift {
		return func(_ int, t time.Time, n int) time.Time { return shift(t, n) }
	})
}

// rowShift moves the time of row i by n units.
type rowShift func(i int, t time.Time, n int) time.Time

func shiftsByRow(start func(*operands) rowShift) func(*call) *node {
	const beyondCalendar = 4_000_000 // days
	return func(c *call) *node {
		typ := table.Date
		if c.args[0].typ.IsTime() {
			typ = c.args[0].typ
		}
		return c.computes(typ, func(in *operands) *table.Column {
			shift := start(in)
			return in.values(typ, func(i int) (table.Value, error) {
				v, err := momentOf(in.value(0, i))
				if err != nil {
					return v, err
				}
				if v.Type() != typ {
					return v, fmt.Errorf("the text %s has a time of day; read it with toTimestamp, toDatetime or toDate first", convert.Show(in.value(0, i)))
				}
				t := shift(i, v.Time(), int(max(-beyondCalendar, min(in.whole(1, i), beyondCalendar))))
				if !inCalendar(t) {
					return v, outsideCalendar(in, i)
				}
				return timeValue(typ, t), nil
			})
		})
	}
}

func addHours(c *call) *node {
	const beyondCalendar = 100_000_000 // hours
	typ := c.args[0].typ
	return c.computes(typ, func(in *operands) *table.Column {
		return in.values(typ, func(i int) (table.Value, error) {
			hours := in.value(1, i)
			if size := max(hours.Float(), -hours.Float()); size < beyondCalendar {
				// Nothing overflows within those bounds.
				micros, _ := arith.Multiply.Apply(hours, table.IntValue(time.Hour.Microseconds()))
				micros, _ = arith.Round(micros, 0, arith.HalfAway)
				micros, _ = convert.To(micros, table.Int)
				if t := time.UnixMicro(in.whole(0, i) + micros.Int()).UTC(); inCalendar(t) {
					return timeValue(typ, t), nil
				}
			}
			return table.Value{}, outsideCalendar(in, i)
		})
	})
}

func dateDiff(c *call) *node {
	copy(c.args, c.onOneClock(c.args[:2]))
	return c.computes(table.Int, func(in *operands) *table.Column {
		unitAt := units.of(in, 2)
		return in.values(table.Int, func(i int) (table.Value, error) {
			switch u, err := unitAt(i); {
			case err != nil:
				return table.Value{}, err
			case u.months > 0:
				return table.IntValue(int64(monthsBetween(in.value(0, i).Time(), in.value(1, i).Time()) / u.months)), nil
			default:
				return table.IntValue((in.whole(0, i) - in.whole(1, i)) / u.length.Microseconds()), nil
			}
		})
	})
}

// monthsBetween counts the months that addMonths can add to the earlier without passing the later.
func monthsBetween(later, earlier time.Time) int {
	if later.Before(earlier) {
		return -monthsBetween(earlier, later)
	}
	months := 12*(later.Year()-earlier.Year()) + int(later.Month()-earlier.Month())
	if addMonths(earlier, months).After(later) {
		months--
	}
	return months
}

func datePart(part func(time.Time) int) func(*call) *node {
	return func(c *call) *node {
		return c.computes(table.Int, func(in *operands) *table.Column {
			return in.ints(func(i int) int { return part(time.UnixMicro(in.whole(0, i)).UTC()) })
		})
	}
}

var errNoZone = errors.New("a datetime has no zone to show or to convert from; give it one with toTimestamp(x, zone), or with timezone on its source")

func formatDate(c *call) *node {
	// A text without a zone is in UTC, as it is for toTimestamp.
	isZoneless := c.args[0].typ == table.Datetime && !c.args[0].fromText
	return c.computes(table.Text, func(in *operands) *table.Column { return formatDates(in, isZoneless) })
}

func formatDates(in *operands, isZoneless bool) *table.Column {
	layoutAt, zoneAt := layouts.of(in, 1), func(int) (*time.Location, error) { return time.UTC, nil }
	if len(in.args) > 2 {
		zoneAt = zones.of(in, 2)
	}
	return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
		v, valueErr := momentOf(in.value(0, i))
		layout, layoutErr := layoutAt(i)
		zone, zoneErr := zoneAt(i)
		if err := cmp.Or(valueErr, layoutErr, zoneErr); err != nil {
			return nil, err
		}
		if isZoneless && (len(in.args) > 2 || layout.HasZone()) {
			return nil, errNoZone
		}
		if v.Type() == table.Date {
			zone = time.UTC
		}
		return layout.Append(dst, v.Time().In(zone)), nil
	})
}

func parsedType(layout *strftime.Layout) table.Type {
	switch {
	case layout.HasZone():
		return table.Timestamp
	case layout.HasTime():
		return table.Datetime
	}
	return table.Date
}

func parseDate(c *call) *node {
	typ := table.Date
	if len(c.args) > 2 {
		typ = table.Timestamp
	} else if layout, err := readableLayouts.get(c.args[1].literal.Text()); err == nil {
		typ = parsedType(layout)
	}
	return c.computes(typ, func(in *operands) *table.Column {
		layoutAt, instant := readableLayouts.of(in, 1), instants(in, 2)
		return in.values(typ, func(i int) (table.Value, error) {
			layout, err := layoutAt(i)
			if err != nil {
				return table.Value{}, err
			}
			if parsedType(layout) != table.Date && typ == table.Date {
				return table.Value{}, fmt.Errorf("the pattern %q has a time of day, so it must be a text in quotes or a parameter", in.text(1, i))
			}
			t, ok := layout.Parse(in.text(0, i), time.UTC)
			switch {
			case !ok:
				return table.Value{}, fmt.Errorf("%s is not a real date in the pattern %q", convert.Show(in.value(0, i)), in.text(1, i))
			case len(in.args) > 2:
				return instant(timeValue(parsedType(layout), t), i)
			}
			return timeValue(typ, t), nil
		})
	})
}
