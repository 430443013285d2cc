package schedule

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// days is the two fields that choose days, which the library does not join as crontab(5) says.
type days struct {
	ofMonth     uint64 // a bit for each
	lastOfMonth bool
	// ofWeek has a bit for each weekday: in any week, as the month's first to fifth of its name, and as the last.
	ofWeek [lastWeek + 1]uint64
	both   bool // a day must match both fields, and not just either
}

const anyWeek, lastWeek = 0, 6

var everyDay = days{ofMonth: math.MaxUint64}

var (
	dayParser      = cron.NewParser(cron.Dom | cron.Dow)
	weekdayInMonth = regexp.MustCompile(`^([0-7]|[A-Z]{3})(?:L|#([1-5]))$`)
)

func parseDays(ofMonth, ofWeek string) (days, error) {
	d := days{both: strings.ContainsAny(ofMonth[:1]+ofWeek[:1], "*?")}
	for part := range strings.SplitSeq(strings.ToUpper(ofMonth), ",") {
		if part == "L" {
			d.lastOfMonth = true
			continue
		}
		parsed, err := dayParser.Parse(part + " *")
		if err != nil {
			return d, err
		}
		d.ofMonth |= parsed.(*cron.SpecSchedule).Dom
	}
	for part := range strings.SplitSeq(strings.ToUpper(ofWeek), ",") {
		week := anyWeek
		if found := weekdayInMonth.FindStringSubmatch(part); found != nil {
			nth, _ := strconv.Atoi(found[2])
			part, week = found[1], cmp.Or(nth, lastWeek)
		}
		parsed, err := dayParser.Parse("* " + sundayAsZero(part))
		if err != nil {
			return d, err
		}
		d.ofWeek[week] |= parsed.(*cron.SpecSchedule).Dow
	}
	return d, nil
}

func (d days) has(day time.Time) bool {
	weekdays := d.ofWeek[anyWeek] | d.ofWeek[(day.Day()+6)/7]
	if day.AddDate(0, 0, 7).Month() != day.Month() {
		weekdays |= d.ofWeek[lastWeek]
	}
	byWeek := weekdays>>day.Weekday()&1 == 1
	byMonth := d.ofMonth>>day.Day()&1 == 1 || (d.lastOfMonth && day.AddDate(0, 0, 1).Day() == 1)
	return (byWeek && byMonth) || (!d.both && (byWeek || byMonth))
}

// sundayAsZero rewrites a day-of-week field in which Sunday ends the week, since the parser only knows it as 0.
func sundayAsZero(field string) string {
	names := []string{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}
	var parts []string
	for part := range strings.SplitSeq(strings.ToUpper(field), ",") {
		days, stepText, hasStep := strings.Cut(part, "/")
		from, to, isRange := strings.Cut(days, "-")
		first, err := strconv.Atoi(from)
		if err != nil {
			first = slices.Index(names, from)
		}
		step, _ := strconv.Atoi(stepText)
		if !hasStep {
			step = 1
		}
		endsOnSunday := (!isRange && first == 7) || to == "7" || (to == "SUN" && first > 0)
		if !endsOnSunday || first < 0 || first > 7 || step < 1 {
			parts = append(parts, part)
			continue
		}
		for day := first; day <= 7; day += min(step, 8) {
			parts = append(parts, strconv.Itoa(day%7))
		}
	}
	return strings.Join(parts, ",")
}
