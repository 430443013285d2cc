package xlsx

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk/table"
)

// Widths are in digits of the usual font.
const (
	leastWidth, mostWidth = 8, 60
	margin                = 2
	filterButton          = 2
	// mostFitted columns get a width of their own, since the time that excelize takes grows with the cube of their number.
	mostFitted = 256
)

// widths has that of each column. Excel cuts a text that is wider, and shows #### for a number or a date.
type widths []int

func headerWidths(schema table.Schema) widths {
	all := make(widths, len(schema))
	for at, field := range schema {
		all[at] = min(max(textWidth(field.Name)+margin+filterButton, leastWidth), mostWidth)
	}
	return all
}

func (all widths) fit(batch *table.Batch) {
	for at, column := range batch.Columns() {
		for row := 0; row < batch.Len() && all[at] < mostWidth; row++ {
			all[at] = min(max(all[at], cellWidth(column.Value(row), column.Style(row))+margin), mostWidth)
		}
	}
}

// cellWidth errs on the wide side where the cell has a number format.
func cellWidth(v table.Value, style *table.Style) int {
	var format string
	if style != nil {
		format, _, _ = strings.Cut(style.NumberFormat, ";")
	}
	switch typ := v.Type(); {
	case typ == table.Null:
		return 0
	case typ.IsTime() && format != "":
		const longerNames = len("September") - len("mmmm")
		return textWidth(format) + longerNames*(strings.Count(format, "mmmm")+strings.Count(format, "dddd")) + 2
	case typ == table.Date:
		return len(dateFormat)
	case typ.IsTime():
		return len(timestampFormat)
	case typ.IsNumber():
		whole, fraction, _ := strings.Cut(v.String(), ".")
		if format == "" {
			return len(whole) + min(len(fraction)+1, cell.FloatDigits)
		}
		return len(whole) + len(whole)/3 + textWidth(format) - strings.Count(format, "#") - strings.Count(format, `"`)
	}
	return textWidth(v.String())
}

// textWidth counts an East Asian character twice, and a capital a little more than once.
func textWidth(text string) int {
	const fifths = 5
	total := 0
	for _, r := range text {
		switch total += fifths; {
		case total > fifths*mostWidth:
			return mostWidth
		case r >= 'A' && r <= 'Z':
			total++
		case r < utf8.RuneSelf:
		case width.LookupRune(r).Kind() == width.EastAsianWide, width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			total += fifths
		}
	}
	return total / fifths
}
