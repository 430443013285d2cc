// Package cell holds the rules for values that are written as text: which type a column of them has, so that nothing
// is lost, and what each one is as that type.
package cell

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/sdk/table"
)

// Kinds is a set of the sorts of cell that a column holds.
type Kinds uint16

// The sorts of cell.
const (
	Empty Kinds = 1 << iota // "", which is null in a column of any other type
	Bool
	Int
	Decimal
	Grouped  // a decimal such as 12.500, whose point could also mark thousands
	Code     // a decimal such as 1E5 or 12e3, which could also be a part number
	Rounded  // a decimal such as 4.1E+12, which could also be a barcode that a spreadsheet has cut short
	Float    // a number with an exponent that no decimal holds
	HugeCode // a float such as 1E99
	Date
	Datetime
	Timestamp
	Text
	Long // goes with a number that has more digits than a float is sure to keep
	Wide // goes with a whole number of [WideDigits] or more
	Cut  // goes with a number that is Rounded to just the six digits that a spreadsheet shows

	numbers = Int | Decimal | Grouped | Code | Rounded | Float | HugeCode
)

// FloatDigits is how many digits a float is sure to keep.
const FloatDigits = 15

// WideDigits is the length from which a whole number is likely to be an id.
const WideDigits = 10

// Type returns the type that holds every cell. It does not check that [Long] numbers survive in a float column,
// or that datetimes beside timestamps have a zone.
func (k Kinds) Type() table.Type {
	switch values := k &^ (Empty | Long | Wide | Cut); {
	case k == 0:
		return table.Null
	case values == 0, values&(Code|HugeCode) != 0 && values&^(Code|HugeCode|Int|Rounded) == 0:
		return table.Text
	case values == Rounded && k&Cut != 0, values == Rounded|Int && k&Wide != 0:
		return table.Text
	case values == Bool:
		return table.Bool
	case values == Int:
		return table.Int
	case values&^numbers == 0 && values&(Float|HugeCode) != 0:
		return table.Float
	case values&^numbers == 0:
		return table.Decimal
	case values == Date:
		return table.Date
	case values&^Date == Datetime:
		return table.Datetime
	case values&^(Date|Datetime) == Timestamp:
		return table.Timestamp
	}
	return table.Text
}

// Classify returns the sort of a cell that is not null.
func Classify(text string) Kinds {
	if text == "" {
		return Empty
	}
	if _, ok := table.ParseDate(text); ok {
		return Date
	}
	if kind := TimeKind(text); kind != 0 {
		return kind
	}
	if spells(text, "true") || spells(text, "false") {
		return Bool
	}
	return classifyNumber(text)
}

// TimeKind returns [Datetime] or [Timestamp], or 0 for a text that is neither.
func TimeKind(text string) Kinds {
	switch _, typ := table.ParseTime(text); typ {
	case table.Datetime:
		return Datetime
	case table.Timestamp:
		return Timestamp
	default:
		return 0
	}
}

// LooksLikeValue reports whether a text has digits but no letters, as do $5, (7), 007 and 01/02/26.
func LooksLikeValue(text string) bool {
	return strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsFunc(text, unicode.IsLetter)
}

// LooksLikePhone reports whether a text, which may pass for an amount beside others, is by itself likelier a phone number.
func LooksLikePhone(text string) bool {
	return strings.HasPrefix(text, "+") && !strings.ContainsAny(text, ".,%")
}

// spells ignores the case of ASCII letters only.
func spells(text, word string) bool { return len(text) == len(word) && strings.EqualFold(text, word) }

func classifyNumber(text string) Kinds {
	unsigned := strings.TrimPrefix(text, "-")
	whole := countDigits(unsigned)
	fraction, rest := 0, unsigned[whole:]
	if strings.HasPrefix(rest, ".") {
		if fraction = countDigits(rest[1:]); fraction == 0 {
			return Text
		}
		rest = rest[1+fraction:]
	}
	if whole+fraction == 0 || (whole > 1 && unsigned[0] == '0') || (rest != "" && !isExponent(rest)) {
		return Text
	}
	var long Kinds
	if whole+fraction > FloatDigits {
		long = Long
	}
	number, fits := table.ParseDec(text)
	_, small := number.Coefficient()
	code := fraction == 0 && text == unsigned && len(rest) > 1 && countDigits(rest[1:]) > 0
	switch {
	case code && fits:
		return Code | long
	case !fits && rest != "" && SurvivesAsFloat(text):
		if code {
			return HugeCode
		}
		return Float
	case !fits:
		return Text
	case rest == "" && fraction == 0 && small && whole >= WideDigits:
		return Int | Wide | long
	case rest == "" && fraction == 0 && small:
		return Int
	case whole == 1 && text == unsigned && isRounded(fraction, rest) && fraction == 5:
		return Rounded | Cut
	case whole == 1 && text == unsigned && isRounded(fraction, rest):
		return Rounded | long
	case rest == "" && IsGrouped(whole, fraction, unsigned[0]):
		return Grouped
	}
	return Decimal | long
}

// isRounded reports whether the exponent is one that a spreadsheet gives a long id, and hides some of its digits.
func isRounded(fraction int, exponent string) bool {
	return len(exponent) == len("E+12") && exponent >= "E+11" && exponent <= "E+21" && fraction < int(exponent[2]-'0')*10+int(exponent[3]-'0')
}

// IsGrouped reports whether a number with that many digits around its point, and that first digit, is [Grouped].
func IsGrouped(whole, fraction int, first byte) bool {
	return fraction == 3 && whole >= 1 && whole <= 3 && first != '0'
}

func countDigits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

func isExponent(text string) bool {
	if len(text) < 2 || (text[0] != 'e' && text[0] != 'E') {
		return false
	}
	if text = text[1:]; text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	return text != "" && countDigits(text) == len(text)
}

// SurvivesAsFloat reports whether the float nearest to a number prints with the same digits.
func SurvivesAsFloat(number string) bool {
	nearest, err := strconv.ParseFloat(number, 64)
	return err == nil && significant(strconv.FormatFloat(math.Abs(nearest), 'e', -1, 64)) == significant(number)
}

func significant(number string) string {
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		number = number[:at]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "+-0")
}
