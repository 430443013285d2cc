package xlsx

import (
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// entry is a cell that has a value, a style or a flaw.
type entry struct {
	place
	value  table.Value
	style  *table.Style
	flaw   flaw
	isCopy bool // of a merged cell
	// sumsFrom is the first row that its formula adds up, if that is a sum of the cells above it.
	sumsFrom int
}

// flaw is why a cell cannot be read. It counts only if the cell is part of the table.
type flaw uint8

const (
	showsError flaw = 1 + iota // its value is the error's text
	notComputed
	tooLong
)

func (e entry) isFilled() bool { return !e.value.IsNull() || e.flaw != 0 }

// stored is a cell as the XML has it.
type stored struct {
	typ, content           string
	look                   look
	hasContent, hasFormula bool
}

// eachRow calls visit for every row that the sheet stores, until it returns false.
func (b *book) eachRow(sheet string, visit func(row int, entries []entry) (bool, error)) error {
	if b.binary != nil {
		return b.eachBinaryRow(sheet, visit)
	}
	part, err := b.open(sheet, maxSheetBytes)
	if err != nil {
		return err
	}
	defer part.Close()
	var entries []entry
	var at place
	for tokens := xml.NewDecoder(part); ; {
		token, err := tokens.RawToken()
		if err != nil {
			return unexpectedEnd(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "row":
				entries = nil
				at, err = advance(token, at, place{at.row + 1, 0})
			case "c":
				var e entry
				if at, err = advance(token, at, place{at.row, at.column + 1}); err == nil {
					e, err = b.readCell(tokens, token, at)
				}
				entries = append(entries, e)
			}
			if err != nil {
				return err
			}
		case xml.EndElement:
			if token.Name.Local == "sheetData" {
				return nil
			}
			if token.Name.Local == "row" {
				if more, err := visit(at.row, entries); !more || err != nil {
					return err
				}
				entries = nil
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

// advance returns the place of a row or cell, which is next unless it says that it is further on.
func advance(element xml.StartElement, at, next place) (place, error) {
	stated, ok := next, next.row <= maxRows && next.column <= maxColumns && next.row > 0
	if reference := attribute(element, "r"); reference != "" {
		stated, ok = parsePlace(reference)
	}
	if isRow := next.column == 0; !ok || stated.row < next.row || stated.column < next.column || (isRow && stated.column > 0) || (!isRow && stated.row != next.row) {
		return at, fmt.Errorf("the cells after %s are out of order", at)
	}
	return stated, nil
}

func (b *book) readCell(tokens *xml.Decoder, start xml.StartElement, at place) (entry, error) {
	c := stored{typ: attribute(start, "t")}
	if index, _ := strconv.Atoi(attribute(start, "s")); index >= 0 && index < len(b.looks) {
		c.look = b.looks[index]
	}
	firstSummed := 0
	for within := false; ; {
		token, err := tokens.RawToken()
		if err != nil {
			return entry{}, unexpectedEnd(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			within = token.Name.Local == "v"
			c.hasContent, c.hasFormula = c.hasContent || within, c.hasFormula || token.Name.Local == "f"
			if token.Name.Local == "is" {
				c.typ, c.hasContent = "inlineStr", true
				if c.content, err = readRuns(tokens, "is"); err != nil {
					return entry{}, err
				}
			}
		case xml.CharData:
			if within {
				c.content += string(token)
			} else if c.hasFormula && firstSummed == 0 {
				firstSummed = sumsFrom(token, at)
			}
		case xml.EndElement:
			within = false
			if token.Name.Local == "c" {
				e, err := b.decodeCell(c)
				e.place, e.style, e.sumsFrom = at, c.look.style, firstSummed
				if err != nil {
					return e, fmt.Errorf("cell %s: %w", at, err)
				}
				return e, nil
			}
		}
	}
}

func (b *book) decodeCell(c stored) (e entry, err error) {
	if c.content == "" {
		// Only a text can be an empty result.
		if c.hasFormula && (!c.hasContent || (c.typ != "str" && c.typ != "inlineStr")) {
			e.flaw = notComputed
		}
		return e, nil
	}
	if b.uncalculated && c.hasFormula && c.content == "0" && (c.typ == "" || c.typ == "n") {
		return entry{flaw: notComputed}, nil
	}
	switch c.typ {
	case "s":
		c.content, err = b.sharedString(strings.TrimSpace(c.content))
	case "str":
		c.content = unescape(c.content)
	case "inlineStr":
	case "e":
		e.flaw = showsError
	case "b":
		yes, err := strconv.ParseBool(strings.TrimSpace(c.content))
		return entry{value: table.BoolValue(yes)}, err
	case "d":
		if e.value = convert.Moment(c.content); !e.value.IsNull() {
			return e, nil
		}
	default:
		e.value, err = b.number(strings.TrimSpace(c.content), c.look)
		return e, err
	}
	if len(c.content) > input.MaxCellBytes {
		e.flaw = tooLong
	} else if c.content != "" {
		e.value = table.TextValue(c.content)
	}
	return e, err
}

func (b *book) number(written string, look look) (table.Value, error) {
	nearest, err := strconv.ParseFloat(written, 64)
	if err != nil || !(math.Abs(nearest) <= math.MaxFloat64) {
		return table.Value{}, fmt.Errorf("%.40q is no number", written)
	}
	if look.shows != 0 {
		if value, ok := timeOf(nearest, look.shows, b.from1904); ok {
			return value, nil
		}
	}
	// A spreadsheet keeps 15 digits, but saves 17, so that 1.1 * 3 is 3.3000000000000003. Long whole numbers are from
	// programs that mean every digit.
	number, fits := table.ParseDec(written)
	digits := strings.Trim(strings.Replace(number.String(), ".", "", 1), "-0")
	if !fits || (len(digits) > cell.FloatDigits && strings.ContainsAny(written, ".eE")) {
		places := cell.FloatDigits - 1
		if math.Abs(nearest) >= 1e15 {
			places = -1
		}
		if number, fits = table.ParseDec(strconv.FormatFloat(nearest, 'e', places, 64)); !fits {
			return table.FloatValue(nearest), nil
		}
	}
	number = convert.WithScale(number.Normalize(), look.places)
	if n, small := number.Coefficient(); small && number.Scale() == 0 {
		if look.padding != "" && n >= 0 {
			return table.TextValue(pad(n, look.padding)), nil
		}
		return table.IntValue(n), nil
	}
	return table.DecimalValue(number), nil
}
