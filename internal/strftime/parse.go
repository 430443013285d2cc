package strftime

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

var (
	months   = strings.Fields("January February March April May June July August September October November December")
	weekdays = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
)

const monthOrMinute = "%m is the month, and %M the minutes"

// CanParse returns an error if the pattern does not say enough to read a date by.
func (l *Layout) CanParse() error {
	switch {
	case l.has("UWVG"):
		return fmt.Errorf("the date pattern %q has a week number, which can be written but not read", l.pattern)
	case !l.has("Yys"):
		return fmt.Errorf("the date pattern %q has no year; write it like \"%%d/%%m/%%Y\"", l.pattern)
	case l.has("de") && !l.has("mbBjs"):
		return fmt.Errorf("the date pattern %q has a day but no month; %s", l.pattern, monthOrMinute)
	case l.has("M") && !l.has("HkIl"):
		return fmt.Errorf("the date pattern %q has minutes but no hour; %s", l.pattern, monthOrMinute)
	case l.count("mbB") > 1 || l.count("M") > 1:
		return fmt.Errorf("the date pattern %q has the month or the minutes twice; %s", l.pattern, monthOrMinute)
	case l.has("Il") && !l.has("p"):
		return fmt.Errorf("the date pattern %q has a 12-hour clock but no %%p for AM or PM; %%H is the hour from 0 to 23", l.pattern)
	}
	return nil
}

// reading is what a text has said so far.
type reading struct {
	rest                        string
	year, month, day, yearDay   int // -1 until they are read
	hour, minute, second, nanos int
	halfDay, weekday            int // -1 until they are read
	zone                        *time.Location
}

// Parse reads all of text, in the given zone unless the text has an offset. A missing month or day is the first.
// It reports false if the text does not fit, is no real date, or names the wrong weekday.
// Check the layout with [Layout.CanParse] first.
func (l *Layout) Parse(text string, zone *time.Location) (time.Time, bool) {
	r := reading{rest: strings.TrimSpace(text), year: -1, month: -1, day: -1, yearDay: -1, halfDay: -1, weekday: -1, zone: zone}
	for i, p := range l.parts {
		// Where numbers touch, as in %Y%m%d, only their full widths tell them apart.
		touches := (i > 0 && l.parts[i-1].isNumber()) || (i+1 < len(l.parts) && l.parts[i+1].isNumber())
		if !r.read(p, touches) {
			return time.Time{}, false
		}
	}
	return r.time()
}

func (p part) isNumber() bool {
	return strings.IndexByte("YymdjHIMSuw", p.directive) >= 0 && p.flag != '-'
}

func (r *reading) read(p part, touches bool) (ok bool) {
	digits := func(least, most int) (int, bool) {
		if p.directive == 'Y' || p.directive == 'y' || (touches && p.isNumber()) {
			return r.number(width(p.directive), width(p.directive), least, most)
		}
		r.rest = strings.TrimPrefix(r.rest, " ")
		return r.number(1, width(p.directive), least, most)
	}
	switch p.directive {
	case 0:
		ok = r.literal(p.text)
	case 'Y':
		r.year, ok = digits(0, 9999)
	case 'y':
		r.year, ok = digits(0, 99)
		r.year = 1969 + (r.year+31)%100
	case 'm':
		r.month, ok = digits(1, 12)
	case 'd', 'e':
		r.day, ok = digits(1, 31)
	case 'j':
		r.yearDay, ok = digits(1, 366)
	case 'H', 'k':
		r.hour, ok = digits(0, 23)
	case 'I', 'l':
		r.hour, ok = digits(1, 12)
	case 'M':
		r.minute, ok = digits(0, 59)
	case 'S':
		r.second, ok = digits(0, 59)
	case 'u', 'w':
		r.weekday, ok = digits(0, 7)
		r.weekday %= 7
	case 'f':
		before := len(r.rest)
		r.nanos, ok = r.number(1, 9, 0, 999_999_999)
		for range 9 - (before - len(r.rest)) {
			r.nanos *= 10
		}
	case 'p':
		r.halfDay, ok = r.name([]string{"AM", "PM"})
	case 'b', 'B':
		r.month, ok = r.name(months)
		r.month++
	case 'a', 'A':
		r.weekday, ok = r.name(weekdays)
	case 'z':
		ok = r.offset()
	case 'Z':
		// Other abbreviations are not unique: IST is India, Ireland and Israel.
		_, ok = r.name([]string{"UTC", "GMT", "Z"})
		r.zone = time.UTC
	case 's':
		ok = r.epochSeconds()
	}
	return ok
}

// literal reads text, in which a space stands for any run of spaces.
func (r *reading) literal(text string) bool {
	for i := range len(text) {
		switch {
		case text[i] == ' ':
			r.rest = strings.TrimLeft(r.rest, " ")
		case r.rest == "" || r.rest[0] != text[i]:
			return false
		default:
			r.rest = r.rest[1:]
		}
	}
	return true
}

func (r *reading) number(fewestDigits, mostDigits, least, most int) (int, bool) {
	n, digits := 0, 0
	for ; digits < min(mostDigits, len(r.rest)) && r.rest[digits]-'0' <= 9; digits++ {
		n = n*10 + int(r.rest[digits]-'0')
	}
	r.rest = r.rest[digits:]
	return n, digits >= fewestDigits && n >= least && n <= most
}

// name reads one of names, or its first three letters, in any letter case.
func (r *reading) name(names []string) (int, bool) {
	for i, name := range names {
		for _, size := range [...]int{len(name), min(len(name), 3)} {
			if len(r.rest) >= size && strings.EqualFold(r.rest[:size], name[:size]) {
				r.rest = r.rest[size:]
				return i, true
			}
		}
	}
	return 0, false
}

func (r *reading) offset() bool {
	which, ok := r.name([]string{"Z", "+", "-"})
	r.zone = time.UTC
	if which == 0 {
		return ok
	}
	hours, ok := r.number(2, 2, 0, 23)
	minutes := 0
	if ok && r.rest != "" && (r.literal(":") || r.rest[0]-'0' <= 9) {
		minutes, ok = r.number(2, 2, 0, 59)
	}
	seconds := (hours*60 + minutes) * 60
	if which == 2 {
		seconds = -seconds
	}
	r.zone = time.FixedZone("", seconds)
	return ok
}

func (r *reading) epochSeconds() bool {
	after := strings.TrimLeft(strings.TrimPrefix(r.rest, "-"), "0123456789")
	seconds, err := strconv.ParseInt(r.rest[:len(r.rest)-len(after)], 10, 40)
	t := time.Unix(seconds, 0).UTC()
	r.rest, r.zone, r.year, r.yearDay = after, time.UTC, t.Year(), t.YearDay()
	r.hour, r.minute, r.second = t.Clock()
	return err == nil && r.year <= 9999
}

func (r *reading) time() (time.Time, bool) {
	date := time.Date(r.year, time.Month(max(r.month, 1)), max(r.day, 1), 0, 0, 0, 0, time.UTC)
	if r.yearDay > 0 {
		date = time.Date(r.year, time.January, r.yearDay, 0, 0, 0, 0, time.UTC)
	}
	year, month, day := date.Date()
	agrees := func(read, actual int) bool { return read < 0 || read == actual }
	if r.halfDay >= 0 && r.hour <= 12 {
		r.hour = r.hour%12 + 12*r.halfDay
	}
	if r.rest != "" || r.year < 0 || year != r.year || !agrees(r.month, int(month)) || !agrees(r.day, day) ||
		!agrees(r.weekday, int(date.Weekday())) || !agrees(r.halfDay, r.hour/12) {
		return time.Time{}, false
	}
	return time.Date(year, month, day, r.hour, r.minute, r.second, r.nanos, r.zone), true
}

// width is how many digits a directive's number has in full.
func width(directive byte) int {
	switch directive {
	case 'Y':
		return 4
	case 'j':
		return 3
	case 'u', 'w':
		return 1
	}
	return 2
}
