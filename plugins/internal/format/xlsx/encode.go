package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk/table"
)

const (
	dateFormat      = "yyyy-mm-dd"
	timestampFormat = "yyyy-mm-dd hh:mm:ss"
	// textFormat keeps a text from becoming a formula when somebody edits its cell.
	textFormat = "@"
	// generalDigits is the most that a cell with no format shows without an exponent.
	generalDigits = 11
)

// encode returns what excelize is to write for a value, and the number format that shows it whole.
// A long fraction is rounded, and any other value that Excel would change becomes text. A string is never written as a formula.
func encode(v table.Value) (content any, format string) {
	switch v.Type() {
	case table.Null:
		return nil, ""
	case table.Text, table.Bytes, table.JSON: // written as text
	case table.Bool:
		return v.Bool(), ""
	case table.Int, table.Decimal:
		number := v.Decimal()
		written := number.String()
		before, _, _ := strings.Cut(strings.TrimLeft(written, "-0"), ".")
		whole := len(before)
		switch digits := len(strings.TrimLeft(strings.Replace(v.String(), ".", "", 1), "-0")); {
		case whole > cell.FloatDigits:
			return written, ""
		case digits > cell.FloatDigits:
			return rounded(v.Float(), whole)
		case number.Scale() > 0:
			// Excel allows 30 places in a format.
			return v.Float(), "0." + strings.Repeat("0", min(number.Scale(), 30))
		case digits > generalDigits:
			return v.Float(), "0" // or else it shows with an exponent
		}
		return v.Float(), ""
	case table.Float:
		if math.Abs(v.Float()) <= math.MaxFloat64 {
			return v.Float(), ""
		}
	case table.Date:
		if serial, ok := serialOf(v.Time()); ok {
			return serial, dateFormat
		}
	case table.Datetime, table.Timestamp:
		if serial, ok := serialOf(v.Time()); ok {
			return serial, timestampFormat
		}
	}
	text := v.String()
	if text != "" && strings.ContainsAny(text[:1], "=+-@") {
		return text, textFormat
	}
	return text, ""
}

// rounded is encode for a number with more digits than Excel keeps, of which so many stand before the point.
func rounded(number float64, whole int) (content any, format string) {
	content, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', cell.FloatDigits, 64), 64) // it has just been written
	if whole > generalDigits {
		format = strings.TrimSuffix("0."+strings.Repeat("0", cell.FloatDigits-whole), ".")
	}
	return content, format
}

// misescaped matches the lookalikes of a workbook's escapes that excelize does not protect.
var misescaped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`_x[[:xdigit:]]{4}_x[[:xdigit:]]{4}_|_x[Dd][89A-Fa-f][[:xdigit:]]{2}_`)
})

// checkText refuses what excelize would cut or replace without a word.
func checkText(text string) error {
	if len(text) > excelize.TotalCellChars && units(text) > excelize.TotalCellChars {
		return fmt.Errorf("the text has %d characters, but Excel holds %d in a cell; shorten it with left(), or write CSV or Parquet", units(text), excelize.TotalCellChars)
	}
	if strings.Contains(text, "_x") && misescaped().MatchString(text) {
		return fmt.Errorf("the text has %s, which would be taken for an escape; replace it, or write CSV or Parquet", misescaped().FindString(text))
	}
	for _, r := range text {
		if (r < ' ' && r != '\t' && r != '\n' && r != '\r') || r == 0xFFFE || r == 0xFFFF {
			return fmt.Errorf("the text has the control character %U; remove it with replaceRegex(), or write CSV or Parquet", r)
		}
	}
	return nil
}

// units counts characters as Excel does.
func units(text string) (count int) {
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}
