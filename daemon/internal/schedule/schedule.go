// Package schedule says when a workflow is due: cron expressions, in a zone whose clocks may change.
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule is a set of instants, each a whole second.
type Schedule struct {
	zone   *time.Location
	every  time.Duration      // for @every
	fields *cron.SpecSchedule // for the rest; it steps through wall-clock times, with UTC standing in for no zone
	days   days               // which fields leaves open
}

var parser = cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)

// Parse reads five fields, six with seconds first, a name such as @daily, or @every and a duration.
func Parse(expression string, zone *time.Location) (*Schedule, error) {
	fields := strings.Fields(expression)
	switch {
	case strings.Contains(strings.ToUpper(expression), "TZ="):
		return nil, errors.New("a zone does not belong in cron; give it as timezone")
	case len(fields) > 0 && fields[0] == "@every":
		every, err := time.ParseDuration(strings.Join(fields[1:], ""))
		if err != nil || every < time.Second || every%time.Second != 0 {
			return nil, errors.New(`@every needs a whole number of seconds, such as "@every 10s" or "@every 1h30m"`)
		}
		return &Schedule{zone: zone, every: every}, nil
	}
	s := &Schedule{zone: zone, days: everyDay}
	var unread error
	if n := len(fields); n >= 5 {
		s.days, unread = parseDays(fields[n-3], fields[n-1])
		fields[n-3], fields[n-1] = "*", "*"
	}
	parsed, err := parser.Parse(strings.Join(fields, " "))
	if err = cmp.Or(err, unread); err != nil {
		return nil, fmt.Errorf("cron %q cannot be read: %w", expression, err)
	}
	s.fields = parsed.(*cron.SpecSchedule)
	s.fields.Location = time.UTC
	if s.nextOnClock(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, fmt.Errorf("cron %q never fires: none of its months has that day", expression)
	}
	return s, nil
}

// Next returns the first scheduled time after the given one, in the schedule's zone, or the zero time.
//
// A job for every hour follows real time through a clock change. Any other runs at the jump if the clock skips its
// time, and only the first time if the clock repeats it.
func (s *Schedule) Next(after time.Time) time.Time {
	if s.every > 0 {
		// Counting from the epoch makes every process agree, whenever it started.
		step := int64(s.every / time.Second)
		return time.Unix(after.Unix()-((after.Unix()%step)+step)%step+step, 0).In(s.zone)
	}
	const everyHour = 1<<24 - 1
	fixedHours := s.fields.Hour&everyHour != everyHour
	// Each turn looks at one stretch of time in which the zone's offset stays the same.
	for inside := after.In(s.zone); ; {
		start, end := inside.ZoneBounds()
		if !end.IsZero() && !end.After(inside) { // where a zone goes by a rule, Go ends a leap year a day early
			end = end.Add(24 * time.Hour)
		}
		offset := offsetAt(inside)
		if fixedHours && !start.IsZero() {
			if repeatsUntil := start.Add(offsetAt(start.Add(-time.Second)) - offset); after.Before(repeatsUntil) && repeatsUntil.After(start) {
				after = repeatsUntil.Add(-time.Second)
			}
		}
		wallClock := s.nextOnClock(after.UTC().Add(offset))
		if wallClock.IsZero() {
			return wallClock
		}
		next := wallClock.Add(-offset).In(s.zone)
		switch {
		case end.IsZero() || next.Before(end):
			return next
		case fixedHours && next.Before(end.Add(offsetAt(end)-offset)):
			return end
		}
		inside, after = end, end.Add(-time.Second)
	}
}

// nextOnClock returns the zero time if there is none. A weekday falls on 29 February at least once in 40 years.
func (s *Schedule) nextOnClock(after time.Time) time.Time {
	for last := after.AddDate(41, 0, 0); after.Before(last); {
		next := s.fields.Next(after)
		if next.IsZero() || s.days.has(next) {
			return next
		}
		after = next.Truncate(24 * time.Hour).Add(24*time.Hour - time.Second)
	}
	return time.Time{}
}

// Instant returns the first moment at which a zone's clocks show the date and time of wallClock, or else jump past it.
func Instant(wallClock time.Time, zone *time.Location) time.Time {
	wanted := shown(wallClock)
	year, month, day := wanted.Date()
	// Around a clock change, Go may pick either side.
	instant := time.Date(year, month, day, wanted.Hour(), wanted.Minute(), wanted.Second(), wanted.Nanosecond(), zone)
	start, end := instant.ZoneBounds()
	switch earlier := wanted.Add(-offsetAt(start.Add(-time.Second))); {
	case !start.IsZero() && earlier.Before(start):
		return earlier.In(zone)
	case shown(instant).Before(wanted):
		return end
	case shown(instant).After(wanted):
		return start
	}
	return instant
}

// shown returns what the clocks of a time's zone show, held as UTC.
func shown(t time.Time) time.Time { return t.UTC().Add(offsetAt(t)) }

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}
