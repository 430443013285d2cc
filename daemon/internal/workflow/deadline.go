package workflow

import (
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/schedule"
)

const clockLayout = "15:04"

// Deadline is when a run must have succeeded: at a time of day, or a length of time after it was due.
type Deadline struct {
	At       string `json:"at,omitempty"`
	AfterMs  int64  `json:"afterMs,omitempty"`
	Timezone string `json:"timezone"`
}

func (l *loader) loadDeadline(deadline *item, zone *time.Location) {
	if !l.is(deadline, textItem, "deadline") {
		return
	}
	d := &Deadline{Timezone: zone.String()}
	if clock, err := time.Parse(clockLayout, deadline.text); err == nil {
		d.At = clock.Format(clockLayout)
	} else if length, err := time.ParseDuration(deadline.text); err == nil && length >= time.Second {
		d.AfterMs = length.Milliseconds()
	} else {
		l.reject(deadline.at, `write it like "09:00" or "2h30m"`, "deadline must be a time of day, or a length of time of at least 1s")
	}
	l.workflow.Deadline = d
}

// Period is a deadline's turn: by Until, a run whose time is Since or later must have succeeded.
type Period struct{ Since, Until time.Time }

// NextPeriod returns the first that ends after now, or the zero one. before is the last, or zero for a deadline that is
// new, which holds no workflow to a time that has passed.
func (o Outline) NextPeriod(before Period, lastSuccess, now time.Time) (Period, error) {
	d := o.Deadline
	if d == nil {
		return Period{}, nil
	}
	zone, err := time.LoadLocation(d.Timezone)
	if err != nil {
		return Period{}, err
	}
	length, wasMet := time.Duration(d.AfterMs)*time.Millisecond, !before.Until.IsZero() && !lastSuccess.Before(before.Since)
	start, end := now.Add(-length), func(since time.Time) time.Time { return since.Add(length) }
	if d.At != "" {
		clock, _ := time.Parse(clockLayout, d.At) // it was written so
		daily, err := schedule.Parse(fmt.Sprintf("%d %d * * *", clock.Minute(), clock.Hour()), zone)
		if err != nil {
			return Period{}, err
		}
		start, end = daily.Previous(daily.Next(now)).Add(-time.Nanosecond), daily.Next
	}
	switch {
	case o.Schedule != nil:
		times, err := o.Schedule.Times()
		if before.Until.IsZero() {
			start = now
		}
		if err != nil || times.Next(start).IsZero() {
			return Period{}, err
		}
		return Period{times.Next(start), end(times.Next(start))}, nil
	case d.At == "" && wasMet:
		return Period{lastSuccess.Add(time.Millisecond), end(lastSuccess)}, nil
	case d.At == "":
		return Period{now.Truncate(time.Second), end(now)}, nil
	case wasMet || before.Until.IsZero():
		return Period{start.Add(time.Nanosecond), end(now)}, nil
	}
	// What comes late on the day of a missed deadline is that day's, and does not stand for the next.
	year, month, day := end(now).Date()
	return Period{schedule.Instant(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), zone), end(now)}, nil
}
