package database

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/sdk/table"
)

// capacity is how much a column holds, in the respects in which it can be widened.
type capacity struct {
	typ         table.Type
	least, most int64 // of an int
	whole       int   // the digits of a decimal before its point
	places      int   // and after it, or after a time's second; all the digits of a float
	length      int   // of a text in characters, or of bytes
	inBytes     bool  // a text's length is in bytes too
}

const singleDigits, doubleDigits = 6, 15

// intOf is the capacity of an integer with that many bits beside its sign.
func intOf(bits int, signed bool) capacity {
	c := capacity{typ: table.Int, most: math.MaxInt64 >> (63 - bits)}
	if signed {
		c.least = ^c.most
	}
	return c
}

// extent is how much a column's values need.
type extent struct {
	least, most  int64 // of the numbers that are ints
	hasOthers    bool  // some number is no int
	whole        int
	scale        int // as written
	places       int // without trailing zeros
	beyondFloat  bool
	beyondSingle bool
	hasTimeOfDay bool
	secondPlaces int
	bytes, runes int
}

// measure returns the extent of each column that is wanted.
func measure(rows Rows, wanted func(column int) bool) ([]extent, error) {
	extents := make([]extent, len(rows.Schema()))
	var columns []int
	for i := range extents {
		if wanted(i) {
			columns = append(columns, i)
		}
	}
	if columns == nil {
		return extents, nil
	}
	return extents, rows.Each(func(batch *table.Batch) error {
		for _, i := range columns {
			for r := range batch.Len() {
				extents[i].add(batch.Column(i).Value(r))
			}
		}
		return nil
	})
}

func (e *extent) add(v table.Value) {
	switch v.Type() {
	case table.Int:
		e.least, e.most = min(e.least, v.Int()), max(e.most, v.Int())
	case table.Decimal:
		e.addDecimal(v.Decimal())
	case table.Float:
		if d, ok := table.ParseDec(strconv.FormatFloat(v.Float(), 'e', -1, 64)); ok {
			e.addDecimal(d)
		}
	case table.Datetime, table.Timestamp:
		const microsPerDay = 86_400_000_000
		e.hasTimeOfDay = e.hasTimeOfDay || v.Int()%microsPerDay != 0
		for v.Int()%int64(math.Pow10(6-e.secondPlaces)) != 0 {
			e.secondPlaces++
		}
	case table.Text, table.Bytes:
		e.bytes = max(e.bytes, len(v.Text()))
		if len(v.Text()) > e.runes {
			e.runes = max(e.runes, utf8.RuneCountInString(v.Text()))
		}
	case table.Null, table.Bool, table.Date, table.JSON: // any column of their type holds them
	}
	if v.Type().IsNumber() && !e.beyondSingle {
		e.beyondSingle = singlePrecision(table.FloatValue(v.Float())) != nil
	}
}

func (e *extent) addDecimal(d table.Dec) {
	bare := d.Normalize()
	e.scale, e.places = max(e.scale, d.Scale()), max(e.places, bare.Scale())
	n, fits := bare.Coefficient()
	if fits && bare.Scale() == 0 {
		e.least, e.most = min(e.least, n), max(e.most, n)
		return
	}
	var buffer [table.MaxDigits + 4]byte
	whole, _, _ := bytes.Cut(bytes.TrimLeft(bare.Append(buffer[:0]), "-0"), []byte("."))
	e.hasOthers, e.whole = true, max(e.whole, len(whole))
	if !e.beyondFloat && (!fits || n >= 1e15 || n <= -1e15) {
		_, err := sqliteNumber(table.DecimalValue(d))
		e.beyondFloat = err != nil
	}
}

func digitsOf(least, most int64) int {
	return max(len(strings.TrimLeft(strconv.FormatInt(least, 10), "-0")), len(strings.TrimLeft(strconv.FormatInt(most, 10), "0")))
}

// takes reports whether values of a type might call for widening. Nothing widens to text, or from it.
func (c capacity) takes(typ table.Type) bool {
	return (c.typ.IsNumber() && typ.IsNumber() && (typ != table.Int || c != intOf(63, true))) || (c.typ.IsTime() && typ.IsTime()) || (c.length > 0 && typ == c.typ)
}

// widened returns a capacity that holds all that this one does, and values of that type and extent.
func (c capacity) widened(typ table.Type, e extent) capacity {
	whole := max(e.whole, digitsOf(e.least, e.most))
	switch c.typ {
	case table.Int:
		if e.hasOthers {
			return capacity{typ: table.Decimal, whole: max(whole, digitsOf(math.MinInt64, 0)), places: e.scale}
		} else if e.least < c.least || e.most > c.most {
			return intOf(63, true)
		}
	case table.Decimal:
		c.whole = max(c.whole, whole)
		if e.places > c.places {
			c.places = e.places
		}
	case table.Float:
		if e.beyondSingle {
			c.places = doubleDigits
		}
	case table.Date:
		if e.hasTimeOfDay {
			return capacity{typ: typ, places: 6}
		}
	case table.Datetime, table.Timestamp:
		if e.secondPlaces > c.places {
			c.places = 6
		}
	default:
		if c.inBytes || c.typ == table.Bytes {
			e.runes = e.bytes
		}
		c.length = max(c.length, e.runes)
	}
	return c
}
