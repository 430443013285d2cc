package cell

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// amount is a cell taken apart into its digits and what stands around them.
type amount struct {
	digits string // with their marks
	sign   sign
	unit   unit
	padded bool // with spaces
}

type sign uint8

const (
	unsigned sign = iota
	plus
	minus
	typographicMinus
	trailingMinus
	brackets
)

// unit is a currency or a percent sign, and where it stands.
type unit struct {
	symbol          string
	follows, spaced bool
}

const (
	percent = "%"
	spaces  = " \u00a0\u202f\u2009"
)

// currencyWords leave out the codes that are also everyday words or measures, such as ALL, TOP, PHP and Ft.
var currencyWords = strings.Fields("kr kr. zł Kč EUR USD GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK PLN CZK HUF INR BRL MXN ZAR SGD HKD")

func isDigit(c byte) bool { return c-'0' <= 9 }

// splitAmount reports false unless all that surrounds the digits is one sign and one unit, at most.
func splitAmount(text string) (a amount, ok bool) {
	if text != "" && isDigit(text[0]) && isDigit(text[len(text)-1]) {
		return amount{digits: text}, true
	}
	trimmed := strings.Trim(text, spaces)
	a.padded = len(trimmed) < len(text)
	start, end := strings.IndexAny(trimmed, "0123456789"), strings.LastIndexAny(trimmed, "0123456789")+1
	if start < 0 {
		return accountingZero(trimmed)
	}
	if start > 0 && (trimmed[start-1] == '.' || trimmed[start-1] == ',') && !strings.HasSuffix(trimmed[:start], "kr.") {
		start--
	}
	before, after := trimmed[:start], trimmed[end:]
	if open, shut := strings.IndexByte(before, '('), strings.IndexByte(after, ')'); open >= 0 && shut >= 0 {
		a.sign, before, after = brackets, before[:open]+before[open+1:], after[:shut]+after[shut+1:]
	} else if a.sign, before = cutSign(before); a.sign == unsigned {
		if a.sign, after = cutSign(after); a.sign == plus {
			return a, false // 65+ is a range
		} else if a.sign != unsigned {
			a.sign = trailingMinus
		}
	}
	a.digits = trimmed[start:end]
	leading, trailing := strings.Trim(before, spaces), strings.Trim(after, spaces)
	switch {
	case leading != "":
		a.unit = unit{symbol: leading, spaced: leading != before}
		return a, trailing == "" && a.unit.isValid()
	case trailing != "":
		a.unit = unit{symbol: trailing, follows: true, spaced: trailing != after}
		return a, a.unit.isValid()
	}
	a.padded = a.padded || before != "" || after != ""
	return a, true
}

// accountingZero reads "$ -", which is how a spreadsheet's accounting format shows 0.
func accountingZero(text string) (amount, bool) {
	s, rest := cutSign(text)
	u := unit{symbol: strings.Trim(rest, spaces), follows: strings.HasPrefix(text, "-")}
	return amount{digits: "0", unit: u}, s == minus && u.symbol != percent && u.isSign()
}

func cutSign(text string) (sign, string) {
	for at, r := range text {
		s := typographicMinus
		switch r {
		case '+':
			s = plus
		case '-':
			s = minus
		case '−', '–':
		default:
			continue
		}
		return s, text[:at] + text[at+utf8.RuneLen(r):]
	}
	return unsigned, text
}

func (u unit) isValid() bool {
	return u.isSign() || (u.spaced && slices.Contains(currencyWords, u.symbol))
}

// isSign is true of %, of € and of a dollar with its country, such as R$ or US$.
func (u unit) isSign() bool {
	last, size := utf8.DecodeLastRuneInString(u.symbol)
	country := u.symbol[:len(u.symbol)-size]
	if country != "" {
		return last == '$' && !u.follows && slices.Contains([]string{"US", "CA", "C", "AU", "A", "NZ", "HK", "S", "NT", "MX", "R"}, country)
	}
	return last == '%' || unicode.Is(unicode.Sc, last)
}

// goesWithPoints reports whether those who write this currency mostly write decimal points.
func (u unit) goesWithPoints() bool {
	return !u.follows && slices.Contains([]string{"$", "US$", "£", "¥", "₹", "₩"}, u.symbol)
}

// format returns the Excel number format that shows the unit, beside a number with that many places.
func (u unit) format(places int) string {
	const mostPlaces = 30
	number, symbol := strings.TrimSuffix("0."+strings.Repeat("0", min(places, mostPlaces)), "."), u.symbol
	switch {
	case symbol == percent:
		return number + percent
	case u.follows && u.spaced:
		symbol = " " + symbol
	case u.spaced:
		symbol += " "
	}
	if u.follows {
		return "#,##" + number + `"` + symbol + `"`
	}
	return `"` + symbol + `"#,##` + number
}

// number is an amount whose digits have been read in a spelling.
type number struct {
	amount
	whole, fraction, exponent string // whole is without its marks
	groups, lead              int    // how many groups the whole part had, and the digits in the first
}

var lookalikes = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

func (s *Spelling) readNumber(text string) (n number, ok bool) {
	if n.amount, ok = splitAmount(text); !ok {
		return n, false
	}
	rest := n.digits
	if s.thousands == " " || s.thousands == "'" {
		rest = lookalikes.Replace(rest)
	}
	n.groups, n.lead = 1, countDigits(rest)
	n.whole, rest = rest[:n.lead], rest[n.lead:]
	size, pairs := 3, 0
	for ; s.thousands != "" && strings.HasPrefix(rest, s.thousands); n.groups++ {
		// India writes 12,34,567: pairs, and then one group of three.
		if size = countDigits(rest[1:]); size == 2 && s.thousands == "," && n.lead <= 2 {
			pairs++
		} else if size != 3 || n.lead == 0 || n.lead > 3 {
			return n, false
		}
		n.whole, rest = n.whole+rest[1:1+size], rest[1+size:]
	}
	if size != 3 || (pairs > 0 && pairs != n.groups-2) || (n.groups > 1 && (n.lead == 0 || n.whole[0] == '0')) {
		return n, false
	}
	if after, found := strings.CutPrefix(rest, s.decimal); found && countDigits(after) > 0 {
		n.fraction, rest = after[:countDigits(after)], after[countDigits(after):]
	}
	n.exponent = rest
	return n, n.whole+n.fraction != "" && (rest == "" || (isExponent(rest) && n.unit.symbol == "" && n.sign <= typographicMinus))
}

// plain returns the number as [Classify] and [Parse] take it.
func (n *number) plain() string {
	whole, fraction := n.whole, n.fraction
	if n.unit.symbol == percent {
		padded := "00" + whole
		whole, fraction = strings.TrimLeft(padded[:len(whole)], "0"), padded[len(whole):]+fraction
		if whole == "" {
			whole = "0"
		}
	}
	var sign, point string
	if n.sign >= minus {
		sign = "-"
	}
	if fraction != "" {
		point = "."
	}
	return sign + whole + point + fraction + n.exponent
}
