package runner

import (
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/schedule"
	"github.com/weft/weft/daemon/internal/workflow"
)

func TestCatchUp(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }
	daily, err := schedule.Parse("0 6 * * *", time.UTC)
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
		if got := nextToRun(&workflow.Schedule{Schedule: daily, CatchUp: c.catchUp}, at(1, 6), c.missedUntil); !got.Equal(c.want) {
			t.Errorf("%s after downtime until %s: %s, want %s", c.catchUp, c.missedUntil, got, c.want)
		}
	}
}
