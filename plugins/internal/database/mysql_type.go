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
