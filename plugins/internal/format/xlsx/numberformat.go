package xlsx

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// shows says which parts of a time a number format shows. It is 0 for a plain number.
type shows uint8

const (
	calendar shows = 1 << iota
	clock
	duration
)

// builtInFormats are those of ECMA-376 part 1, 18.8.30. Its short dates follow the reader's locale, and are ISO here.
var builtInFormats = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
	14: dateFormat, 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
	22: timestampFormat, 37: "#,##0 ;(#,##0)", 38: "#,##0 ;[Red](#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;[Red](#,##0.00)",
	45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: textFormat,
}

func builtInFormat(id int) string {
	// The East Asian and Thai dates and times.
	switch {
	case id == 32, id == 33, id == 75, id == 76, id == 78, id == 80:
		return "h:mm:ss"
	case id == 79:
		return "[h]:mm:ss"
	case id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return dateFormat
	}
	return builtInFormats[id]
}

func whatShows(format string) (s shows) {
	monthsOrMinutes := false
	for rest := strings.ToLower(format); rest != "" && rest[0] != ';'; {
		c := rest[0]
		rest = rest[1:]
		switch c {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '\\', '_', '*':
			rest = rest[min(1, len(rest)):]
		case '[':
			var within string
			if within, rest, _ = strings.Cut(rest, "]"); within != "" && strings.Trim(within, "hms") == "" {
				s |= duration
			}
		case '0', '#', '?':
			// Digits after a time are its fraction of a second. Before one, the letters are a unit.
			if s == 0 && !monthsOrMinutes {
				return 0
			}
		case 'y', 'd':
			s |= calendar
		case 'h', 's':
			s |= clock
		case 'm':
			monthsOrMinutes = true
		}
	}
	if s == 0 && monthsOrMinutes {
		return calendar
	}
	return s
}

// paddingOf returns a format such as 00000 or 000\-00\-0000 without its escapes, and nothing for one that does not
// pad a whole number with zeros.
func paddingOf(format string) string {
	format, _, _ = strings.Cut(format, ";")
	if strings.HasPrefix(format, "[$-") {
		_, format, _ = strings.Cut(format, "]") // a language
	}
	var padding strings.Builder
	for format != "" {
		c, literal := format[0], format[:1]
		switch format = format[1:]; {
		case c == '0':
			padding.WriteByte(digitSlot)
			continue
		case c == '"':
			literal, format, _ = strings.Cut(format, `"`)
		case c == '\\' && format != "":
			_, size := utf8.DecodeRuneInString(format)
			literal, format = format[:size], format[size:]
		case !strings.ContainsRune("- ()+", rune(c)):
			return ""
		}
		padding.WriteString(literal)
	}
	if strings.Count(padding.String(), string(digitSlot)) < 2 {
		return ""
	}
	return strings.ToValidUTF8(padding.String(), "")
}

// digitSlot stands for a digit in a padding.
const digitSlot = '\x00'

// pad shows a number as a spreadsheet does: the first slot takes all the digits that the others leave.
func pad(n int64, padding string) string {
	literals := strings.Split(padding, string(digitSlot))
	slots := len(literals) - 1
	digits, text := fmt.Sprintf("%0*d", slots, n), literals[0]
	for _, literal := range literals[1:] {
		slots--
		text, digits = text+digits[:len(digits)-slots]+literal, digits[len(digits)-slots:]
	}
	return strings.TrimSpace(text)
}
