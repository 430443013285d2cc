package zone

import (
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/sdk/table"
)

// Every instant must come back from the time that the clocks showed, also across half-hour and whole-day changes.
func TestInstantUndoesTheClocks(t *testing.T) {
	for _, name := range []string{"Europe/Madrid", "America/New_York", "Australia/Lord_Howe", "Pacific/Apia", "Europe/Dublin"} {
		zone, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		repeats := 0
		for at := time.Date(2011, 1, 1, 0, 0, 0, 0, time.UTC); at.Year() < 2013; at = at.Add(30 * time.Minute) {
			shown, want := table.DatetimeValue(at.In(zone)), table.TimestampValue(at)
			got, err := Clock{Zone: zone}.Instant(shown)
			if err != nil && strings.Contains(err.Error(), "twice") {
				repeats++
				earlier, _ := Clock{zone, Earlier}.Instant(shown)
				later, _ := Clock{zone, Later}.Instant(shown)
				if earlier.Int() >= later.Int() || (earlier != want && later != want) {
					t.Fatalf("%s in %s is %s or %s, want %s", shown, name, earlier, later, want)
				}
			} else if got != want {
				t.Fatalf("%s in %s is %s, %v; want %s", shown, name, got, err, want)
			}
		}
		if repeats == 0 {
			t.Errorf("no time was repeated in %s", name)
		}
	}
	apia, _ := Load("Pacific/Apia")
	if _, err := (Clock{apia, Later}).Instant(table.DatetimeValue(time.Date(2011, 12, 30, 12, 0, 0, 0, time.UTC))); err == nil {
		t.Error("Samoa skipped that day")
	}
}
