package workflow

import (
	"time"

	"github.com/weft/weft/daemon/internal/schedule"
)

// Schedule is when a workflow runs by itself.
type Schedule struct {
	Cron     string `json:"cron"`
	Timezone string `json:"timezone"`
	CatchUp  string `json:"catchUp"` // which times missed during downtime still run: "latest", "all" or "none"
	Overlap  string `json:"overlap"` // what a time does while an earlier run is unfinished: "queue" or "skip"
}

// Times returns the scheduled times. It does not fail for the schedule of a workflow that was just loaded.
func (s *Schedule) Times() (*schedule.Schedule, error) {
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil {
		return nil, err
	}
	return schedule.Parse(s.Cron, zone)
}

// loadSchedule returns the schedule's zone.
func (l *loader) loadSchedule(settings *item) *time.Location {
	if !l.is(settings, tableItem, "schedule") {
		return time.UTC
	}
	l.rejectUnknownKeys(settings, "schedule", "cron", "timezone", "catchUp", "overlap", "deadline")
	plan := &Schedule{
		Timezone: l.text(settings.child("timezone"), "timezone", "UTC"),
		CatchUp:  l.choice(settings.child("catchUp"), "catchUp", "latest", "all", "none"),
		Overlap:  l.choice(settings.child("overlap"), "overlap", "queue", "skip"),
	}
	zone, err := time.LoadLocation(plan.Timezone)
	if err != nil || plan.Timezone == "Local" {
		l.reject(settings.child("timezone").at, `use an IANA name, such as "Europe/London"`, "there is no timezone %q", plan.Timezone)
		zone = time.UTC
	}
	l.loadDeadline(settings.child("deadline"), zone)
	switch cron := settings.child("cron"); {
	case cron == nil && l.workflow.Deadline != nil:
		return zone
	case cron == nil:
		l.reject(settings.at, `add one such as cron = "30 6 * * MON-FRI"`, "a schedule with no cron never fires")
	case l.is(cron, textItem, "cron"):
		plan.Cron = cron.text
		if _, err = schedule.Parse(cron.text, zone); err != nil {
			l.reject(cron.at, "the fields are [second] minute hour day month weekday", "%v", err)
		}
	}
	l.workflow.Schedule = plan
	return zone
}
