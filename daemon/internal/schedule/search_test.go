package schedule

import (
	"testing"
	"time"
)

func TestCatchUp(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }
	daily, err := Parse("0 6 * * *", time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		catchUp           string
		missedUntil, want time.Time
	}{
		{"all", at(20, 9), at(2, 6)}, {"latest", at(20, 9), at(20, 6)}, {"none", at(20, 9), at(21, 6)},
		{"latest", at(20, 6), at(20, 6)}, {"latest", at(20, 5), at(19, 6)}, {"latest", at(2, 6), at(2, 6)}, {"none", at(2, 5), at(2, 6)},
	} {
		if got := daily.CatchUp(c.catchUp, at(2, 6), c.missedUntil); !got.Equal(c.want) {
			t.Errorf("%s after downtime until %s: %s, want %s", c.catchUp, c.missedUntil, got, c.want)
		}
	}
}

func TestPreviousUndoesNext(t *testing.T) {
	london, err := time.LoadLocation("Europe/London")
	if err != nil {
		t.Fatal(err)
	}
	for _, cron := range []string{"@every 1s", "* * * * * *", "@every 7h", "30 1 * * *", "30 * * * *", "0 6 * * MON-FRI", "0 0 29 2 *"} {
		times, err := Parse(cron, london)
		if err != nil {
			t.Fatal(err)
		}
		at := times.Next(time.Date(2026, 3, 28, 22, 0, 0, 0, time.UTC)) // the clocks change that night
		for range 8 {
			next := times.Next(at)
			if got := times.Previous(next); !got.Equal(at) {
				t.Errorf("%s before %s: %s, want %s", cron, next, got, at)
			}
			at = next
		}
	}
}
