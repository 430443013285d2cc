package formula

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestWorkCalendarAgreesWithWalkingTheDays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var calendar workCalendar
		var workdays []int64
		for day := int64(-40); day < 40; day++ {
			switch weekday := time.Unix(day*secondsPerDay, 0).UTC().Weekday(); {
			case weekday == time.Saturday, weekday == time.Sunday:
			case random.IntN(3) == 0:
				calendar = append(calendar, weekdayNumber(day))
			default:
				workdays = append(workdays, day)
			}
		}
		first := calendar.number(workdays[0])
		for day := workdays[0]; day < 40; day++ {
			upTo, _ := slices.BinarySearch(workdays, day+1)
			number := calendar.number(day)
			if number != first+int64(upTo-1) || calendar.day(number) != workdays[upTo-1] {
				t.Fatalf("with the holidays %v, day %d has the number %d, which is that of day %d", calendar, day, number, calendar.day(number))
			}
		}
	}
}
