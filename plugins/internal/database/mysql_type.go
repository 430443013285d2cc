package database

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/sdk/table"
)

var (
	finite = only(func(v table.Value) bool { return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0) }, "cannot be stored in MySQL")
	clock  = regexp.MustCompile(`^-?\d+:\d\d(:\d\d(\.\d+)?)?$`)
	choice = regexp.MustCompile(`'((?:[^']|'')*)'`)
)

func mysqlColumn(kind, declared, maxLength, maxScale string) column {
	length, _ := strconv.Atoi(maxLength)
	scale, _ := strconv.Atoi(maxScale)
	of := func(typ table.Type, limits ...limit) column { return column{typ: typ, limits: limits} }
	switch kind {
	case "tinyint", "smallint", "mediumint", "int", "bigint":
		if kind == "bigint" && strings.Contains(declared, "unsigned") {
			return of(table.Decimal, places(0))
		}
		return of(table.Int)
	case "bit":
		return of(table.Int, only(func(v table.Value) bool { return v.Int() >= 0 }, "is negative"))
	case "year":
		return of(table.Int, only(func(v table.Value) bool { return v.Int() == 0 || v.Int() > 1900 }, "is not a year from 1901 on"))
	case "decimal":
		return of(table.Decimal, places(scale))
	case "float", "double":
		c := of(table.Float, finite)
		if kind == "float" {
			c.limits = append(c.limits, singlePrecision)
		}
		if maxScale != "" {
			c.limits = append(c.limits, places(scale))
		}
		return c
	case "date":
		return of(table.Date)
	case "datetime":
		return of(table.Datetime, secondPlaces(scale))
	case "timestamp":
		return of(table.Timestamp, secondPlaces(scale))
	case "time":
		return of(table.Text, secondPlaces(scale), only(func(v table.Value) bool { return clock.MatchString(v.Text()) }, "is not a time such as 09:30:00"))
	case "json":
		return of(table.JSON)
	case "char":
		return of(table.Text, characters(length), only(func(v table.Value) bool { return !strings.HasSuffix(v.Text(), " ") }, "would lose its last space in a CHAR"))
	case "varchar":
		return of(table.Text, characters(length))
	case "enum", "set":
		return of(table.Text, among(declared, kind == "set"))
	case "binary":
		return of(table.Bytes, only(func(v table.Value) bool { return len(v.Text()) == length }, "is not exactly "+maxLength+" bytes long"))
	case "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "geometry", "point", "linestring", "polygon":
		return of(table.Bytes)
	}
	return of(table.Text)
}

// among is needed because MySQL takes a number for the position of a choice.
func among(declared string, several bool) limit {
	choices, unescape := map[string]bool{}, strings.NewReplacer("''", "'", `\\`, `\`)
	for _, found := range choice.FindAllStringSubmatch(declared, -1) {
		choices[unescape.Replace(found[1])] = true
	}
	return only(func(v table.Value) bool {
		if !several {
			return choices[v.Text()]
		}
		return v.Text() == "" || !slices.ContainsFunc(strings.Split(v.Text(), ","), func(part string) bool { return !choices[part] })
	}, "is not in "+declared)
}

// shortNumbers is for MySQL's own JSON, which keeps any number but an integer as a float. Its parser finds the
// nearest one only if both the digits and their power of ten are exact as floats.
func shortNumbers(v table.Value) error {
	const digitsLimit, mostPlaces = 1e15, 22
	tokens := json.NewDecoder(strings.NewReader(v.Text()))
	tokens.UseNumber()
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		number, isNumber := token.(json.Number)
		if _, err := number.Int64(); !isNumber || err == nil {
			continue
		}
		d, isDecimal := table.ParseDec(number.String())
		if digits, fits := d.Coefficient(); !isDecimal || !fits || math.Abs(float64(digits)) >= digitsLimit || d.Scale() > mostPlaces {
			return fmt.Errorf("MySQL's JSON may change the number %.50s; round it to 15 digits, or make the column LONGTEXT", number)
		}
	}
	return nil
}

var (
	mysqlIntBits = map[string]int{"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
	mysqlLobs    = map[string]int{"tiny": 1<<8 - 1, "": 1<<16 - 1, "medium": 1<<24 - 1}
)

// mysqlCapacity is zero for a FLOAT, whose values a DOUBLE would show with other digits.
func mysqlCapacity(kind, declared, maxLength, maxScale, precision string) capacity {
	length, _ := strconv.Atoi(maxLength)
	scale, _ := strconv.Atoi(maxScale)
	digits, _ := strconv.Atoi(precision)
	switch bits, unsigned := mysqlIntBits[kind], strings.Contains(declared, "unsigned"); {
	case strings.Contains(declared, "zerofill"):
	case bits > 0 && !unsigned:
		return intOf(bits-1, true)
	case bits > 0 && bits < 64:
		return intOf(bits, false)
	case kind == "decimal", kind == "bigint":
		return capacity{typ: table.Decimal, whole: digits - scale, places: scale}
	case kind == "date":
		return capacity{typ: table.Date}
	case kind == "datetime":
		return capacity{typ: table.Datetime, places: scale}
	case kind == "timestamp":
		return capacity{typ: table.Timestamp, places: scale}
	case kind == "varchar":
		return capacity{typ: table.Text, length: length}
	case kind == "varbinary":
		return capacity{typ: table.Bytes, length: length}
	case strings.HasSuffix(kind, "text"):
		return capacity{typ: table.Text, length: mysqlLobs[strings.TrimSuffix(kind, "text")], inBytes: true}
	case strings.HasSuffix(kind, "blob"):
		return capacity{typ: table.Bytes, length: mysqlLobs[strings.TrimSuffix(kind, "blob")], inBytes: true}
	}
	return capacity{}
}

func mysqlDecimal(whole, scale int) string {
	scale = min(scale, 30)
	return fmt.Sprintf("DECIMAL(%d, %d)", min(whole+scale, 65), scale)
}

func mysqlType(from, to capacity) string {
	const longestInRow = 2000 // characters; a whole row has room for only eight such
	switch isShort := to.length <= longestInRow && !to.inBytes; {
	case to.typ == table.Decimal:
		return mysqlDecimal(to.whole, to.places)
	case from.typ == table.Timestamp:
		return "TIMESTAMP(6)"
	case isShort && to.typ == table.Text:
		return fmt.Sprintf("VARCHAR(%d)", to.length)
	case isShort && to.typ == table.Bytes:
		return fmt.Sprintf("VARBINARY(%d)", to.length)
	}
	return mysqlTypes[to.typ]
}

var mysqlTypes = [...]string{
	table.Null: "LONGTEXT", table.Bool: "BOOLEAN", table.Int: "BIGINT", table.Float: "DOUBLE", table.Text: "LONGTEXT",
	table.Date: "DATE", table.Datetime: "DATETIME(6)", table.Timestamp: "DATETIME(6)", table.Bytes: "LONGBLOB", table.JSON: "JSON",
}

func (*mysqlConn) typeFor(field table.Field, values extent, keys int) string {
	switch typ := field.Type; {
	case typ == table.Decimal && field.Precision > 0:
		return fmt.Sprintf("DECIMAL(%d, %d)", field.Precision, field.Scale)
	case typ == table.Decimal:
		return mysqlDecimal(table.MaxDigits, max(values.scale, int(field.Scale)))
	case keys > 0 && (typ == table.Text || typ == table.Null):
		return fmt.Sprintf("VARCHAR(%d)", min(255, 750/keys)) // a key has at most 3,072 bytes
	case keys > 0 && typ == table.Bytes:
		return "VARBINARY(255)"
	case typ.IsList():
		return "JSON"
	}
	return mysqlTypes[field.Type]
}
