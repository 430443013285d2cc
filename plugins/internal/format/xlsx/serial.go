package xlsx

import (
	"fmt"
	"math"
	"time"

	"github.com/weft/weft/sdk/table"
)

// A workbook holds a time as a serial: a number of days, to the millisecond.
const (
	millisPerDay = 86_400_000
	// The serials of 1970-01-01 in the two date systems.
	epoch1900, epoch1904 = 25_569, 24_107
	// falseLeapDay is the 29 February 1900 that only Excel has.
	falseLeapDay = 60
	// serialLimit is the first day of the year 10000.
	serialLimit = 2_958_466
)

// serialOf reports false for a time that Excel cannot show, or that programs disagree on.
func serialOf(t time.Time) (float64, bool) {
	serial := float64(t.UnixMilli()+epoch1900*millisPerDay) / millisPerDay
	return serial, serial >= falseLeapDay+1 && serial < serialLimit
}

// timeOf returns what a serial means under a format, or false if it is out of range.
// Times of day and durations, which weft has no type for, are text.
func timeOf(serial float64, format shows, from1904 bool) (table.Value, bool) {
	if !(math.Abs(serial) < serialLimit) {
		return table.Value{}, false
	}
	millis, epoch := int64(math.Round(serial*millisPerDay)), int64(epoch1900)
	switch day := millis / millisPerDay; {
	case format&duration != 0, format&calendar == 0 && day == 0:
		return table.TextValue(clockText(millis)), true
	case from1904:
		epoch = epoch1904
	case millis < 0:
		// Only LibreOffice writes these, and it has no false leap day.
	case day == falseLeapDay && millis%millisPerDay == 0:
		return table.TextValue("1900-02-29"), true
	case day == falseLeapDay:
		return table.TextValue("1900-02-29 " + clockText(millis%millisPerDay)), true
	case day < falseLeapDay:
		epoch--
	}
	t := time.UnixMilli(millis - epoch*millisPerDay).UTC()
	if t.Year() < 1 || t.Year() > 9999 {
		return table.Value{}, false
	}
	if format&clock == 0 && millis%millisPerDay == 0 {
		return table.DateValue(t), true
	}
	return table.DatetimeValue(t), true
}

func clockText(millis int64) string {
	if millis < 0 {
		return "-" + clockText(-millis)
	}
	text := fmt.Sprintf("%02d:%02d:%02d", millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		text += fmt.Sprintf(".%03d", millis%1000)
	}
	return text
}
