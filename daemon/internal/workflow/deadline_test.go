package workflow

import (
	"testing"
	"time"
)

func TestTheNextPeriodOfADeadline(t *testing.T) {
	paris, _ := time.LoadLocation("Europe/Paris")
	const layout = "01-02 15:04"
	at := func(text string) (moment time.Time) {
		if text != "" {
			moment, _ = time.ParseInLocation("2006-"+layout, "2026-"+text, paris)
		}
		return moment
	}
	nine, twoHours := Deadline{At: "09:00"}, Deadline{AfterMs: (2 * time.Hour).Milliseconds()}
	for name, c := range map[string]struct {
		cron                       string
		deadline                   Deadline
		since, until, success, now string
		want                       string
	}{
		"a new one passes over today's time":  {"0 6 * * *", nine, "", "", "", "03-02 07:00", "03-03 06:00 to 03-03 09:00"},
		"a weekend has none":                  {"0 6 * * MON-FRI", nine, "03-06 06:00", "03-06 09:00", "", "03-06 09:00", "03-09 06:00 to 03-09 09:00"},
		"the morning after, as clocks change": {"0 22 * * *", nine, "03-27 22:00", "03-28 09:00", "", "03-28 09:00", "03-28 22:00 to 03-29 09:00"},
		"after downtime":                      {"0 6 * * *", nine, "03-02 06:00", "03-02 09:00", "", "03-05 08:00", "03-05 06:00 to 03-05 09:00"},
		"a length that spans several times":   {"0 * * * *", twoHours, "03-02 06:00", "03-02 08:00", "", "03-02 08:00", "03-02 07:00 to 03-02 09:00"},
		"a file may come the evening before":  {"", nine, "03-01 09:00", "03-02 09:00", "03-02 08:00", "03-02 09:00", "03-02 09:00 to 03-03 09:00"},
		"a late file is not the next day's":   {"", nine, "03-01 09:00", "03-02 09:00", "", "03-02 09:00", "03-03 00:00 to 03-03 09:00"},
		"a length from the last success":      {"", twoHours, "03-02 06:00", "03-02 08:00", "03-02 07:30", "03-02 08:00", "03-02 07:30 to 03-02 09:30"},
		"a length from the last alert":        {"", twoHours, "03-02 06:00", "03-02 08:00", "03-02 05:00", "03-02 08:00", "03-02 08:00 to 03-02 10:00"},
	} {
		c.deadline.Timezone = paris.String()
		outline := Outline{Deadline: &c.deadline}
		if c.cron != "" {
			outline.Schedule = &Schedule{Cron: c.cron, Timezone: paris.String()}
		}
		next, err := outline.NextPeriod(Period{at(c.since), at(c.until)}, at(c.success), at(c.now))
		if got := next.Since.In(paris).Format(layout) + " to " + next.Until.In(paris).Format(layout); got != c.want || err != nil {
			t.Errorf("%s: %s, not %s: %v", name, got, c.want, err)
		}
	}
}
