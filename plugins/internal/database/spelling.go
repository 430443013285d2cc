package database

import (
	"fmt"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// forWriting is exactly, except that a text becomes a number only if it is that number's own spelling.
// "0123" and "123" are two ids, and as numbers one would overwrite the other.
func forWriting(v table.Value, typ table.Type) (table.Value, error) {
	converted, err := exactly(v, typ)
	if err != nil || !typ.IsNumber() || converted.IsNull() {
		return converted, err
	}
	if given := convert.Unwrap(v); given.Type() == table.Text && !spells(given.Text(), converted) {
		return v, fmt.Errorf("the text %s would become the number %s; declare the table's column as text, or convert the value with toNumber", convert.Show(given), converted)
	}
	return converted, nil
}

func spells(text string, number table.Value) bool {
	if number.Type() == table.Int {
		return text == number.String()
	}
	if d, ok := table.ParseDec(text); ok && d.String() == text {
		return true
	}
	return number.Type() == table.Float && text == string(number.AppendWritten(nil))
}
