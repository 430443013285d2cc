package database

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Receiver takes the result of a query.
type Receiver interface {
	// Columns is called first. Where [Address.IsFile], a column of type null may turn out to have values.
	Columns(table.Schema) error
	// Row must not keep the slice.
	Row([]table.Value) error
}

// Read runs a query in a read-only transaction.
func (a Address) Read(ctx context.Context, s *Statement, to Receiver) error {
	return a.coded(a.dialect.read(ctx, a, s, &result{to: to}))
}

// result hands decoded rows to a receiver.
type result struct {
	to     Receiver
	schema table.Schema
	values []table.Value
	rows   int64
}

func (r *result) begin(schema table.Schema) error {
	if len(schema) == 0 {
		return sdk.Failf("sql", "the statement gives no columns, so it is not a query")
	}
	given, taken := map[string]bool{}, map[string]bool{}
	for _, field := range schema {
		given[field.Name] = true
	}
	for i, field := range schema {
		if !utf8.ValidString(field.Name) {
			return sdk.Failf("badInput", "the name of column %d is not UTF-8", i+1)
		}
		name := field.Name
		for n := 2; taken[name] || (name != field.Name && given[name]); n++ {
			name = field.Name + "_" + strconv.Itoa(n)
		}
		schema[i].Name, taken[name] = name, true
	}
	r.schema, r.values = schema, make([]table.Value, len(schema))
	return r.to.Columns(schema)
}

func (r *result) row(decode func(column int) (table.Value, error)) (err error) {
	r.rows++
	for i := range r.values {
		if r.values[i], err = decode(i); err != nil {
			return badCell(r.schema[i].Name, r.rows, fmt.Errorf("%w; cast it in the query, or leave it out", err))
		}
	}
	return r.to.Row(r.values)
}

// jsonNull is a value to a database, unlike its own null.
var jsonNull = table.NewTexts(table.JSON, []int32{0, 4}, []byte("null"), nil).Value(0)

// parseCell reads a value as a database prints it.
func parseCell(text string, typ table.Type) (table.Value, error) {
	if !utf8.ValidString(text) {
		return table.Value{}, errors.New("the text is not UTF-8")
	}
	v, ok := cell.Parse(text, typ)
	if !ok && typ == table.Decimal && strings.Contains(text, ".") {
		// A column such as decimal(65,30) pads every value with zeros.
		v, ok = cell.Parse(strings.TrimSuffix(strings.TrimRight(text, "0"), "."), typ)
	}
	if ok && !v.IsNull() {
		return v, nil
	} else if ok && typ == table.JSON && strings.TrimSpace(text) != "" {
		return jsonNull, nil
	}
	shown := convert.Show(table.TextValue(text))
	if typ == table.Decimal {
		return v, fmt.Errorf("%s is not a number of at most %d digits", shown, table.MaxDigits)
	}
	return v, fmt.Errorf("%s is no %s that weft can hold", shown, typ)
}
