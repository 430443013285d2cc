package table

import "time"

const (
	microsPerDay  = 86_400_000_000
	secondsPerDay = 86_400
)

// ParseDate reads YYYY-MM-DD as days since 1970-01-01.
func ParseDate(text string) (days int64, ok bool) {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year, month, day := number(text[:4]), number(text[5:7]), number(text[8:])
	if year < 0 || month < 1 || month > 12 || day < 1 || day > daysInMonth(year, month) {
		return 0, false
	}
	// Years are counted from March, 400 years early, so that leap days come last and nothing is negative.
	year += 400
	if month <= 2 {
		year, month = year-1, month+12
	}
	const daysTo1970 = 719_469 + 146_097
	return int64(365*year + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - daysTo1970), true
}

// ParseTimestamp reads an ISO 8601 date and time as microseconds since 1970. A space may stand for the T, seconds
// are optional, and no zone means UTC. It reports false if a digit past the microsecond would be lost.
func ParseTimestamp(text string) (micros int64, ok bool) {
	micros, typ := ParseTime(text)
	return micros, typ != Null
}

// ParseTime is [ParseTimestamp] that tells what the text is: a [Timestamp] if it has a zone, a [Datetime] if it has
// none, and otherwise [Null].
func ParseTime(text string) (micros int64, typ Type) {
	if len(text) < len("2006-01-02T15:04") || (text[10] != 'T' && text[10] != ' ' && text[10] != 't') || text[13] != ':' {
		return 0, Null
	}
	days, ok := ParseDate(text[:10])
	hour, minute, second, rest := number(text[11:13]), number(text[14:16]), 0, text[16:]
	if len(rest) >= 3 && rest[0] == ':' {
		second, rest = number(rest[1:3]), rest[3:]
		if len(rest) >= 2 && rest[0] == '.' && isDigit(rest[1]) {
			rest = rest[1:]
			for unit := int64(100_000); rest != "" && isDigit(rest[0]); unit, rest = unit/10, rest[1:] {
				ok = ok && (unit > 0 || rest[0] == '0')
				micros += unit * int64(rest[0]-'0')
			}
		}
	}
	offset, zoneOK := zoneMinutes(rest)
	if !ok || !zoneOK || hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59 {
		return 0, Null
	}
	typ = Timestamp
	if rest == "" {
		typ = Datetime
	}
	return days*microsPerDay + int64((hour*60+minute-offset)*60+second)*1_000_000 + micros, typ
}

func zoneMinutes(zone string) (int, bool) {
	if zone == "" || zone == "Z" || zone == "z" || zone == " UTC" {
		return 0, true
	}
	if len(zone) > 1 && zone[0] == ' ' {
		zone = zone[1:]
	}
	hours, minutes := -1, 0
	switch {
	case len(zone) == len("+01"):
		hours = number(zone[1:])
	case len(zone) == len("+0100"), len(zone) == len("+01:00") && zone[3] == ':':
		hours, minutes = number(zone[1:3]), number(zone[len(zone)-2:])
	}
	valid := hours >= 0 && hours <= 23 && minutes >= 0 && minutes <= 59
	if zone[0] == '-' {
		return -(hours*60 + minutes), valid
	}
	return hours*60 + minutes, valid && zone[0] == '+'
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// number reads a few digits, and returns -1 if there is anything else.
func number(digits string) int {
	n := 0
	for i := range len(digits) {
		if !isDigit(digits[i]) {
			return -1
		}
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

func daysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

func appendDate(dst []byte, days int64) []byte {
	date := time.Unix(days*secondsPerDay, 0).UTC()
	year, month, day := date.Date()
	if year < 0 || year > 9999 {
		return date.AppendFormat(dst, time.DateOnly)
	}
	return append(dst, byte('0'+year/1000), byte('0'+year/100%10), byte('0'+year/10%10), byte('0'+year%10), '-',
		byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10))
}

func appendTimestamp(dst []byte, micros int64) []byte {
	return time.UnixMicro(micros).UTC().AppendFormat(dst, time.RFC3339Nano)
}

func appendDatetime(dst []byte, micros int64) []byte {
	return time.UnixMicro(micros).UTC().AppendFormat(dst, time.DateTime+".999999")
}
