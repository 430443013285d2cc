package parquet

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// measured is a table, and the scale that holds every decimal in each of its columns.
type measured struct {
	table.Reader
	scales []int

	// Parquet states a column's scale before its values, so a table with decimals waits on disk for its last row.
	file    *scratch.File
	frames  *bufio.Reader
	batches int
}

func holdsDecimals(field table.Field) bool {
	for field.Type.IsList() {
		field.Type = field.Type.Elem()
	}
	return field.Type == table.Decimal
}

func measure(ctx context.Context, rows table.Reader) (_ *measured, err error) {
	schema := rows.Schema()
	m := &measured{Reader: rows, scales: make([]int, len(schema))}
	if !slices.ContainsFunc(schema, holdsDecimals) {
		return m, nil
	}
	if m.file, err = scratch.Create(); err != nil {
		return nil, sdk.Failf("io", "%v", err)
	}
	wholes := make([]int, len(schema))
	err = table.Each(rows, func(batch *table.Batch) error {
		for i, field := range schema {
			if !holdsDecimals(field) {
				continue
			}
			whole, scale := digitsOf(batch.Column(i))
			if wholes[i], m.scales[i] = max(wholes[i], whole), max(m.scales[i], scale); wholes[i]+m.scales[i] > table.MaxDigits {
				return sdk.Failf("badInput", "column %q needs %d digits before the point and %d after, but Parquet gives it %d in all; round it, or make it text",
					field.Name, wholes[i], m.scales[i], table.MaxDigits)
			}
		}
		m.batches++
		if _, err := arrowio.Write(m.file, batch); err != nil {
			return sdk.Failf("io", "cannot spill rows to disk (set TMPDIR to a folder with room): %v", err)
		}
		return ctx.Err()
	})
	_, seekErr := m.file.Seek(0, io.SeekStart)
	if err = cmp.Or(err, seekErr); err != nil {
		m.close()
		return nil, err
	}
	m.frames = bufio.NewReader(m.file)
	return m, nil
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

func (m *measured) Next() (*table.Batch, error) {
	switch {
	case m.file == nil:
		return m.Reader.Next()
	case m.batches == 0:
		return nil, io.EOF
	}
	m.batches--
	return arrowio.Read(m.frames, m.Schema())
}

func (m *measured) close() {
	if m.file != nil {
		m.file.Close()
	}
}
