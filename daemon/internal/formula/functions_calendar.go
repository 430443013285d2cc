package formula

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/weft/weft/sdk/table"
)

var (
	aDay     = need{coerce: (*call).day}
	someDays = need{coerce: func(c *call, arg *node) *node { return c.onElements(c.list(arg), c.day) }}
)

var calendarFunctions = []*function{
	{
		signature: "startOf(date, unit)", takes: []need{aDay, periods.need()}, bind: periodEdge(0),
		help:    "The first date of the week, month, quarter or year. A week starts on Monday.",
		example: `startOf("2026-03-05", "week")`, result: `"2026-03-02"`,
	},
	{
		signature: "endOf(date, unit)", takes: []need{aDay, periods.need()}, bind: periodEdge(1),
		help: "The last date of the week, month, quarter or year.", example: `endOf("2028-02-10", "month")`, result: `"2028-02-29"`,
	},
	{
		signature: "addWorkdays(date, n[, holidays])", takes: []need{aMoment, aWhole, someDays}, bind: shiftsByRow(addWorkdays),
		help:    "The date or time n workdays later, or earlier for a negative n. Workdays are Monday to Friday, but for a list of holidays.",
		example: `addWorkdays("2026-04-02", 1, ["2026-04-03", "2026-04-06"])`, result: `"2026-04-07"`,
	},
	{
		signature: "workdays(from, to[, holidays])", takes: []need{aDay, aDay, someDays}, bind: countWorkdays,
		help:    "How many workdays it takes to get from one date to the other: to counts, and from does not. It is negative if to is the earlier.",
		example: `workdays("2026-03-02", "2026-03-09")`, result: `5`,
	},
}

// periods compile to their months, of which a week has 0.
var periods = compiled[int]{compile: func(name string) (int, error) {
	if u, err := units.get(name); err == nil && (u.months > 0 || u.length == 7*oneDay) {
		return u.months, nil
	}
	return 0, fmt.Errorf(`the unit is "week", "month", "quarter" or "year", not %.60q`, name)
}}

const secondsPerDay = int64(oneDay / time.Second)

// day gives the date of any time, which for a timestamp is that in UTC.
func (c *call) day(arg *node) *node {
	if arg = c.moment(arg); arg.typ == table.Date {
		return arg
	}
	return c.on(c.timeOfDay(arg)).computes(table.Date, func(in *operands) *table.Column {
		return in.dates(func(i int) (int64, error) { return floorDiv(in.whole(0, i), oneDay.Microseconds()), nil })
	})
}

// dates makes a column from days since 1970.
func (in *operands) dates(cell func(i int) (int64, error)) *table.Column {
	days := make([]int64, in.n)
	return table.NewInts(table.Date, days, in.eachRow(func(i int) (err error) {
		days[i], err = cell(i)
		return err
	}))
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// firstMonday is a Monday, in days since 1970.
const firstMonday = 4

// weekOf counts whole weeks from firstMonday, and the days that are left.
func weekOf(day int64) (week, weekday int64) {
	week = floorDiv(day-firstMonday, 7)
	return week, day - firstMonday - 7*week
}

// periodEdge gives a period's first day for 0, and for 1 the day before the next period.
func periodEdge(next int) func(*call) *node {
	const firstDay, lastDay = -719_528, 2_932_896 // of the years 0 to 9999
	return func(c *call) *node {
		return c.computes(table.Date, func(in *operands) *table.Column {
			monthsAt := periods.of(in, 1)
			return in.dates(func(i int) (int64, error) {
				months, err := monthsAt(i)
				if err != nil {
					return 0, err
				}
				day := in.whole(0, i)
				if months == 0 {
					week, _ := weekOf(day)
					day = firstMonday + 7*(week+int64(next))
				} else {
					year, month, _ := time.Unix(day*secondsPerDay, 0).UTC().Date()
					first := 1 + ((int(month)-1)/months+next)*months
					day = time.Date(year, time.Month(first), 1, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay
				}
				if day -= int64(next); day < firstDay || day > lastDay {
					return 0, outsideCalendar(in, i)
				}
				return day, nil
			})
		})
	}
}

// weekdayNumber numbers the days from Monday to Friday in a row. A weekend has its Friday's number.
func weekdayNumber(day int64) int64 {
	week, weekday := weekOf(day)
	return 5*week + min(weekday, 4)
}

// workCalendar is the weekday numbers of some holidays, rising. It numbers the workdays in a row, so no sum walks the days.
type workCalendar []int64

// number is that of the latest workday up to a day.
func (c workCalendar) number(day int64) int64 {
	weekday := weekdayNumber(day)
	holidays, _ := slices.BinarySearch(c, weekday+1)
	return weekday - int64(holidays)
}

// day returns the workday with that number.
func (c workCalendar) day(number int64) int64 {
	weekday := number + int64(sort.Search(len(c), func(i int) bool { return c[i]-int64(i) > number }))
	week := floorDiv(weekday, 5)
	return firstMonday + 7*week + weekday - 5*week
}

// workCalendars returns a function that gives a row's calendar, from the third argument if there is one.
func workCalendars(in *operands) func(i int) workCalendar {
	var calendar workCalendar
	made := -1
	return func(i int) workCalendar {
		if len(in.args) < 3 || i&mask(in.args[2]) == made {
			return calendar
		}
		lists, days := in.args[2], in.args[2].Elems()
		calendar, made = calendar[:0], i&mask(lists)
		for at := int(lists.Offsets()[made]); at < int(lists.Offsets()[made+1]); at++ {
			if _, weekday := weekOf(days.Ints()[at]); !days.IsNull(at) && weekday < 5 {
				calendar = append(calendar, weekdayNumber(days.Ints()[at]))
			}
		}
		slices.Sort(calendar)
		calendar = slices.Compact(calendar)
		return calendar
	}
}

func addWorkdays(in *operands) rowShift {
	calendarAt := workCalendars(in)
	return func(i int, t time.Time, n int) time.Time {
		calendar, from := calendarAt(i), floorDiv(t.Unix(), secondsPerDay)
		to := from
		if n > 0 {
			to = calendar.day(calendar.number(from) + int64(n))
		} else if n < 0 {
			to = calendar.day(calendar.number(from-1) + 1 + int64(n))
		}
		return t.AddDate(0, 0, int(to-from))
	}
}

func countWorkdays(c *call) *node {
	return c.computes(table.Int, func(in *operands) *table.Column {
		calendarAt := workCalendars(in)
		return in.ints(func(i int) int {
			calendar, from, to := calendarAt(i), in.whole(0, i), in.whole(1, i)
			if to < from {
				from, to = from-1, to-1
			}
			return int(calendar.number(to) - calendar.number(from))
		})
	})
}
