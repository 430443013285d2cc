package layout

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/cell"
)

// content is what a cell looks like, in any spelling. It is looser than a type, since it only tells names from data.
type content uint8

const (
	nothing content = iota // blank, or a stand-in such as n/a
	word
	number
	moment // a date or a time
)

// longestValue is more bytes than a number or a date takes.
const longestValue = 48

// standIns are what people and programs write where a value is lacking.
var standIns = []string{
	"", "na", "n/a", "#n/a", "nan", "inf", "null", "none", "nil", `\n`, "unknown", "missing", "not set", "blank", "no data", "not available",
	"pending", "open", "closed", "tbd", "tba", "tbc", "error", "suppressed", "offen", "k.a",
}

var moments = sync.OnceValue(func() *regexp.Regexp {
	const (
		month = `(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])\pL*\.?`
		date  = `\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d\d|\d{1,2}\.?[- /]?` + month + `[- /]?\d{2,4}|` + month + ` \d{1,2},? \d{4}`
		clock = `\d{1,2}:\d\d[\d:.,]*( ?[ap]m)?( ?(z|utc|[-+][\d:]+))?`
	)
	return regexp.MustCompile(`(?i)^((` + date + `)([ T,]+` + clock + `)?|` + clock + `)$`)
})

func contentOf(text string) content {
	switch {
	case len(text) > longestValue:
		return word
	case !strings.ContainsAny(text, "0123456789"):
		if slices.Contains(standIns, strings.ToLower(strings.Trim(text, "-–—.?*:()[] "))) || strings.EqualFold(text, "n.a.") {
			return nothing
		}
		return word
	case parseAmount(text).isNumber():
		return number
	case moments().MatchString(text):
		return moment
	}
	return word
}

func (c content) isValue() bool { return c == number || c == moment }

// wholeNumber reads a cell of nothing but digits.
func wholeNumber(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int64(n), err == nil
}

func isYear(text string) bool {
	n, ok := wholeNumber(text)
	return ok && n >= 1700 && n <= 2200
}

// columnContent returns what nine in ten of a column's cells hold, or else word. With no cells it returns nothing.
func columnContent(rows []Row, at int) content {
	var counts [moment + 1]int
	for _, row := range rows {
		counts[contentOf(row.cell(at))]++
	}
	switch filled := len(rows) - counts[nothing]; {
	case filled == 0:
		return nothing
	case 10*counts[number] >= 9*filled:
		return number
	case 10*counts[moment] >= 9*filled:
		return moment
	}
	return word
}

// amount is a number as it reads with a decimal point, and with a decimal comma.
type amount [2]struct {
	value float64
	fits  bool
}

func (a amount) isNumber() bool { return a[0].fits || a[1].fits }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func parseAmount(text string) (a amount) {
	if len(text) > longestValue {
		return a
	}
	// Nearly every cell of a long column is plain.
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if isDigits(whole) && (!hasPoint || (isDigits(fraction) && len(fraction) != 3)) {
		value, err := strconv.ParseFloat(text, 64)
		return amount{{value, err == nil}, {value, err == nil && !hasPoint}}
	}
	if !strings.ContainsAny(text, "0123456789") {
		return a
	}
	a[0].value, a[0].fits = cell.NearestFloat(text, '.')
	a[1] = a[0]
	if strings.ContainsAny(text, ".,") {
		a[1].value, a[1].fits = cell.NearestFloat(text, ',')
	}
	return a
}
