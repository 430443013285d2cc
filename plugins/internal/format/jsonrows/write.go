package jsonrows

import (
	"context"
	"io"
	"math"
	"strconv"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk/table"
)

// WriteLines writes a record on each line, and returns the number of rows.
func WriteLines(ctx context.Context, out io.Writer, rows table.Reader) (int64, error) {
	return inorder.Print(ctx, out, rows, newPrinter(rows.Schema(), "", "\n"))
}

// WriteList writes one list of records, a record on each line, and returns the number of rows.
func WriteList(ctx context.Context, out io.Writer, rows table.Reader) (int64, error) {
	count, err := inorder.Print(ctx, &listOpener{out: out}, rows, newPrinter(rows.Schema(), ",\n", ""))
	if err != nil {
		return 0, err
	}
	end := "\n]\n"
	if count == 0 {
		end = "[]\n"
	}
	_, err = io.WriteString(out, end)
	return count, err
}

// listOpener turns the comma before the first record into a bracket.
type listOpener struct {
	out    io.Writer
	opened bool
}

func (o *listOpener) Write(records []byte) (int, error) {
	if !o.opened {
		records, o.opened = append([]byte{'['}, records[1:]...), true
	}
	return o.out.Write(records)
}

// newPrinter makes printers that put before and after around each record.
func newPrinter(schema table.Schema, before, after string) func() func(*table.Batch) []byte {
	keys := make([][]byte, len(schema))
	for i, field := range schema {
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i] = append(table.TextValue(field.Name).AppendJSON(keys[i]), ':')
	}
	before, after = before+"{", "}"+after
	return func() func(*table.Batch) []byte {
		var out []byte
		return func(batch *table.Batch) []byte {
			out = out[:0]
			for row := range batch.Len() {
				out = append(out, before...)
				for i, column := range batch.Columns() {
					out = appendCell(append(out, keys[i]...), column, row)
				}
				out = append(out, after...)
			}
			return out
		}
	}
}

func appendCell(out []byte, column *table.Column, row int) []byte {
	switch typ := column.Type(); {
	case column.IsNull(row):
		return append(out, "null"...)
	case typ == table.Int:
		return strconv.AppendInt(out, column.Ints()[row], 10)
	case typ == table.Float && math.Abs(column.Floats()[row]) <= math.MaxFloat64:
		return column.Value(row).AppendWritten(out)
	}
	return column.Value(row).AppendJSON(out)
}
