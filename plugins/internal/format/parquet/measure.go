package parquet

import (
	"bytes"
	"cmp"
	"context"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func holdsDecimals(field table.Field) bool {
	for field.Type.IsList() {
		field.Type = field.Type.Elem()
	}
	return field.Type == table.Decimal
}

// measure keeps the rows, and returns the scale that holds every decimal in each column.
func measure(ctx context.Context, rows table.Reader, kept *sdk.Spool) ([]int, error) {
	schema := rows.Schema()
	wholes, scales := make([]int, len(schema)), make([]int, len(schema))
	err := table.Each(rows, func(batch *table.Batch) error {
		for i, field := range schema {
			if !holdsDecimals(field) {
				continue
			}
			whole, scale := digitsOf(batch.Column(i))
			if wholes[i], scales[i] = max(wholes[i], whole), max(scales[i], scale); wholes[i]+scales[i] > table.MaxDigits {
				return sdk.Failf("badInput", "column %q needs %d digits before the point and %d after, but Parquet gives it %d in all; round it, or make it text",
					field.Name, wholes[i], scales[i], table.MaxDigits)
			}
		}
		return cmp.Or(kept.Write(batch), ctx.Err())
	})
	for i, field := range schema {
		scales[i] = max(scales[i], min(int(field.Scale), table.MaxDigits-wholes[i]))
		if err == nil && field.Precision > 0 && wholes[i]+scales[i] > int(field.Precision) {
			err = sdk.Failf("badInput", "column %q was given as decimal(%d,%d), but has a value that does not fit that", field.Name, field.Precision, field.Scale)
		}
	}
	return scales, err
}

// digitsOf returns the most digits that a decimal has before its point, and after.
func digitsOf(column *table.Column) (whole, scale int) {
	s, decimals := shred(column)
	var written []byte
	for _, cell := range s.cells {
		number := decimals.Decimal(int(cell))
		written = number.Append(written[:0])
		before, _, _ := bytes.Cut(bytes.TrimLeft(written, "-0"), []byte("."))
		whole, scale = max(whole, len(before)), max(scale, number.Scale())
	}
	return whole, scale
}
