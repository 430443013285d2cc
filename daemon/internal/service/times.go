package service

import (
	"context"
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/schedule"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk/table"
)

// ParseTime reads a date or a time that a user gave, and reports whether it has no zone.
func ParseTime(text string) (_ time.Time, zoneless bool, _ error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, true, nil
	}
	micros, typ := table.ParseTime(text)
	if typ == table.Null {
		return time.Time{}, false, fmt.Errorf("%q is not a time; write one like 2026-03-01 or 2026-03-01T06:30:00Z", text)
	}
	return time.UnixMicro(micros).UTC(), typ == table.Datetime, nil
}

// TimesBetween returns the scheduled times in a range, of which there must be some. A date as its end counts to that day's end.
func TimesBetween(times *schedule.Schedule, zone *time.Location, first, last string) (found []time.Time, _ error) {
	from, fromZoneless, err := ParseTime(first)
	if err != nil {
		return nil, err
	}
	to, toZoneless, err := ParseTime(last)
	if err != nil {
		return nil, err
	}
	if fromZoneless {
		from = schedule.Instant(from, zone)
	}
	if len(last) == len(time.DateOnly) {
		to = schedule.Instant(to.AddDate(0, 0, 1), zone).Add(-time.Second)
	} else if toZoneless {
		to = schedule.Instant(to, zone)
	}
	for at := times.Next(from.Add(-time.Nanosecond)); !at.IsZero() && !at.After(to); at = times.Next(at) {
		if found = append(found, at); len(found) > store.MostBackfilled {
			return nil, fmt.Errorf("the range has more than %d scheduled times; backfill it in parts", store.MostBackfilled)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no scheduled time from %s to %s", from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	return found, nil
}

func timesOf(plan workflow.Schedule) (*schedule.Schedule, *time.Location, error) {
	zone, err := time.LoadLocation(plan.Timezone)
	if err != nil || plan.Timezone == "Local" {
		return nil, nil, fmt.Errorf("there is no timezone %q", plan.Timezone)
	}
	times, err := schedule.Parse(plan.Cron, zone)
	return times, zone, err
}

// Times returns those of any schedule in a range or, with no range, its next five.
func Times(plan workflow.Schedule, from, to string) (found []time.Time, _ error) {
	times, zone, err := timesOf(plan)
	if err == nil && from+to != "" {
		found, err = TimesBetween(times, zone, from, to)
	} else if err == nil {
		found = []time.Time{}
		for at := times.Next(time.Now()); !at.IsZero() && len(found) < 5; at = times.Next(at) {
			found = append(found, at)
		}
	}
	if err != nil {
		return nil, invalid(err)
	}
	return found, nil
}

// BackfillRange is [Service.Backfill] for the times that the schedule in force has in a range.
func (s Service) BackfillRange(ctx context.Context, name, from, to string, params map[string]string) ([]store.Run, error) {
	w, err := s.runnable(ctx, name)
	if err != nil {
		return nil, err
	} else if w.Schedule == nil {
		return nil, store.Refuse(store.ErrConflict, "workflow %q has no schedule", name)
	}
	times, zone, err := timesOf(*w.Schedule)
	if err != nil {
		return nil, invalid(err)
	}
	found, err := TimesBetween(times, zone, from, to)
	if err != nil {
		return nil, invalid(err)
	}
	return s.Backfill(ctx, name, []byte(w.Source), params, times.Previous(found[0]), found)
}
