package parquet

import (
	"bytes"

	"github.com/weft/weft/internal/stacking"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func holdsDecimals(field table.Field) bool { return stacking.Innermost(field.Type) == table.Decimal }

// digits are the most that a column's decimals have before their point, and after.
type digits struct{ whole, scale int }

func (d *digits) add(column *table.Column, s *shredded) {
	decimals := s.fill(column)
	cells := s.cells
	if len(cells) > 0 && hasOneNarrowScale(decimals, cells) {
		least, most := extremes(decimals.Ints(), cells)
		cells = []int32{least, most}
	}
	var written []byte
	for _, cell := range cells {
		number := decimals.Decimal(int(cell))
		written = number.Append(written[:0])
		before, _, _ := bytes.Cut(bytes.TrimLeft(written, "-0"), []byte("."))
		d.whole, d.scale = max(d.whole, len(before)), max(d.scale, number.Scale())
	}
}

func (d digits) fitAny(field table.Field) error {
	if d.whole+d.scale > table.MaxDigits {
		return sdk.Failf("badInput", "column %q needs %d digits before the point and %d after, but Parquet gives it %d in all; round it, or make it text",
			field.Name, d.whole, d.scale, table.MaxDigits)
	}
	return nil
}

// scaleFor returns the scale that holds every decimal of a column.
func (d digits) scaleFor(field table.Field) (int, error) {
	scale := max(d.scale, min(int(field.Scale), table.MaxDigits-d.whole))
	if field.Precision > 0 && d.whole+scale > int(field.Precision) {
		return 0, sdk.Failf("badInput", "column %q was given as decimal(%d,%d), but has a value that does not fit that", field.Name, field.Precision, field.Scale)
	}
	return scale, nil
}
