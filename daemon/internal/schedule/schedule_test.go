package schedule_test

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/weft/weft/daemon/internal/schedule"
)

func zone(t testing.TB, name string) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func TestNext(t *testing.T) {
	for _, c := range []struct{ cron, zone, after, want string }{
		{"15 1 * * *", "Europe/London", "2027-03-27T12:00:00Z", "03-28T02:00:00+01:00 03-29T01:15:00+01:00"},
		{"0,20,40 1 * * *", "Europe/London", "2027-03-28T00:59:59Z", "03-28T02:00:00+01:00 03-29T01:00:00+01:00"},
		{"0 1,2 * * *", "Europe/London", "2027-03-27T12:00:00Z", "03-28T02:00:00+01:00 03-29T01:00:00+01:00"},
		{"15 1 * * *", "Europe/London", "2027-10-30T12:00:00Z", "10-31T01:15:00+01:00 11-01T01:15:00Z"},
		{"45 1 * * *", "Europe/London", "2027-10-31T01:10:00Z", "11-01T01:45:00Z"},
		{"30 * * * *", "Europe/London", "2027-10-31T00:00:00Z", "10-31T01:30:00+01:00 10-31T01:30:00Z 10-31T02:30:00Z"},
		{"30 * * * *", "Europe/London", "2027-03-28T00:00:00Z", "03-28T00:30:00Z 03-28T02:30:00+01:00"},
		{"@daily", "America/Santiago", "2027-09-04T12:00:00Z", "09-05T01:00:00-03:00 09-06T00:00:00-03:00"},
		{"15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "10-03T02:30:00+11:00 10-04T02:15:00+11:00"},
		{"0 8 * * 6-7", "UTC", "2027-01-01T00:00:00Z", "01-02T08:00:00Z 01-03T08:00:00Z 01-09T08:00:00Z"},
		{"0 8 * * sat-sun", "UTC", "2027-01-02T09:00:00Z", "01-03T08:00:00Z 01-09T08:00:00Z"},
		{"0 8 * * 1-7/3", "UTC", "2027-01-01T00:00:00Z", "01-03T08:00:00Z 01-04T08:00:00Z 01-07T08:00:00Z"},
		{"0 0 */2 * MON", "UTC", "2027-01-01T00:00:00Z", "01-11T00:00:00Z 01-25T00:00:00Z 02-01T00:00:00Z"},
		{"0 0 13 * */5", "UTC", "2027-01-01T00:00:00Z", "06-13T00:00:00Z 08-13T00:00:00Z"},
		{"0 0 1-31/10 * MON", "UTC", "2027-01-01T00:00:00Z", "01-04T00:00:00Z 01-11T00:00:00Z 01-18T00:00:00Z 01-21T00:00:00Z"},
		{"0 23 15,L * ?", "Asia/Tokyo", "2028-02-01T00:00:00Z", "2028-02-15T23:00:00+09:00 2028-02-29T23:00:00+09:00"},
		{"0 0 * * 5L", "UTC", "2027-01-01T00:00:00Z", "01-29T00:00:00Z 02-26T00:00:00Z 03-26T00:00:00Z 04-30T00:00:00Z"},
		{"0 0 * * 1#1,7L", "UTC", "2027-01-01T00:00:00Z", "01-04T00:00:00Z 01-31T00:00:00Z 02-01T00:00:00Z"},
		{"0 0 * 2 tue#5", "UTC", "2028-03-01T00:00:00Z", "2056-02-29T00:00:00Z"},
		{"*/20 * * * * *", "UTC", "2027-01-01T00:00:20.5Z", "01-01T00:00:40Z 01-01T00:01:00Z"},
		{"@every 90s", "Asia/Tokyo", "2027-01-01T00:00:07Z", "01-01T09:01:30+09:00 01-01T09:03:00+09:00"},
	} {
		s, err := schedule.Parse(c.cron, zone(t, c.zone))
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, c.after)
		var got []string
		for range strings.Fields(c.want) {
			at = s.Next(at)
			got = append(got, strings.TrimPrefix(at.Format(time.RFC3339), "2027-"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s in %s: %v, want %s", c.cron, c.zone, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for cron, want := range map[string]string{
		"0 0 31 4 *": "never fires", "CRON_TZ=UTC 0 0 * * *": "timezone", "@every 500ms": "whole number of seconds",
		"": "cannot be read", "* * * *": "cannot be read", "0 0 * * 8": "cannot be read", "0 0 * * 1#6": "cannot be read", "0 0 * * L": "cannot be read", "@often": "cannot be read",
	} {
		if _, err := schedule.Parse(cron, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", cron, err, want)
		}
	}
}

func TestInstantTakesASkippedTimeToTheJump(t *testing.T) {
	for wallClock, want := range map[string]string{"2027-09-05T00:00:00Z": "2027-09-05T01:00:00-03:00", "2027-09-06T00:00:00Z": "2027-09-06T00:00:00-03:00"} {
		at, _ := time.Parse(time.RFC3339, wallClock)
		if got := schedule.Instant(at, zone(t, "America/Santiago")).Format(time.RFC3339); got != want {
			t.Errorf("%s: %s, want %s", wallClock, got, want)
		}
	}
}

func TestInstantTakesARepeatedTimeOrASkippedDayAsAScheduleDoes(t *testing.T) {
	for _, c := range []struct{ zone, wallClock, want string }{
		{"Europe/London", "2026-10-25T01:30:00Z", "2026-10-25T01:30:00+01:00"},
		{"Europe/London", "2026-10-25T02:00:00Z", "2026-10-25T02:00:00Z"},
		{"America/New_York", "2026-11-01T01:30:00Z", "2026-11-01T01:30:00-04:00"},
		{"Australia/Lord_Howe", "2026-04-05T01:45:00Z", "2026-04-05T01:45:00+11:00"},
		{"Pacific/Apia", "2011-12-30T12:00:00Z", "2011-12-31T00:00:00+14:00"},
	} {
		at, _ := time.Parse(time.RFC3339, c.wallClock)
		if got := schedule.Instant(at, zone(t, c.zone)).Format(time.RFC3339); got != c.want {
			t.Errorf("%s in %s: %s, want %s", c.wallClock, c.zone, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"30 6 * * MON-FRI", "@every 1h", "0 0 0 29 2 1-7/2", "@daily", "0 0 L * 5L,1#1"} {
		f.Add(seed)
	}
	london, after := zone(f, "Europe/London"), time.Date(2027, 3, 27, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, cron string) {
		if s, err := schedule.Parse(cron, london); err == nil && !s.Next(after).After(after) {
			t.Fatalf("%q gives %s", cron, s.Next(after))
		}
	})
}
