package parquet

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// groupBytes is how much of a table goes in a row group, which waits in memory, compressed, until it is whole.
const groupBytes = 64 << 20

// Write writes the rows with Snappy, and returns how many there were.
func Write(ctx context.Context, out io.Writer, rows table.Reader) (int64, error) {
	return write(ctx, out, rows, groupBytes)
}

func write(ctx context.Context, out io.Writer, rows table.Reader, groupBytes int) (count int64, err error) {
	if len(rows.Schema()) == 0 {
		return 0, sdk.Failf("badInput", "the table has no columns, and Parquet needs one; name them in a schema node")
	}
	scales := make([]int, len(rows.Schema()))
	each := func(do func(*table.Batch) error) error { return table.Each(rows, do) }
	// Parquet states a column's scale before its values, so a table with decimals waits for its last row.
	if slices.ContainsFunc(rows.Schema(), holdsDecimals) {
		kept := new(sdk.Spool)
		defer kept.Close()
		if scales, err = measure(ctx, rows, kept); err != nil {
			return 0, err
		}
		each = kept.Each
	}
	root, err := describe(rows.Schema(), scales)
	if err != nil {
		return 0, err
	}
	// The library closes a writer that can be closed, and words its errors in its own way.
	pages := &checksummer{out: out, moved: map[int64]int64{}}
	target := &firstError{out: pages}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy("weft version 1"))
	writer, err := file.NewParquetWriterWithError(target, root, file.WithWriterProps(properties))
	if err != nil {
		return 0, cmp.Or(target.err, err)
	}
	var group file.BufferedRowGroupWriter
	size := 0
	err = each(func(batch *table.Batch) (err error) {
		if batch.Len() == 0 {
			return nil
		}
		if group == nil {
			if group, err = writer.AppendBufferedRowGroupChecked(); err != nil {
				return err
			}
		}
		for i, column := range batch.Columns() {
			chunk, err := group.Column(i)
			if err == nil {
				err = writeColumn(chunk, column, scales[i])
			}
			if err != nil {
				return err
			}
		}
		count, size = count+int64(batch.Len()), size+batch.Size()
		if size >= groupBytes {
			full := group
			group, size = nil, 0
			return cmp.Or(full.Close(), target.err, ctx.Err())
		}
		return ctx.Err()
	})
	if err == nil && group != nil {
		err = group.Close()
	}
	pages.footer = new(bytes.Buffer)
	if err == nil {
		err = writer.Close()
	}
	if err == nil && target.err == nil {
		err = pages.finish()
	}
	return count, cmp.Or(target.err, err)
}

// firstError keeps the first error, and from then on drops what it is given.
type firstError struct {
	out io.Writer
	err error
}

func (w *firstError) Write(data []byte) (int, error) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
	return len(data), nil
}

func describe(columns table.Schema, scales []int) (*schema.GroupNode, error) {
	fields := make(schema.FieldList, len(columns))
	for i, column := range columns {
		var err error
		if fields[i], err = describeField(column.Name, column.Type, cmp.Or(int(column.Precision), table.MaxDigits), scales[i]); err != nil {
			return nil, err
		}
	}
	return schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
}

func describeField(name string, typ table.Type, precision, scale int) (schema.Node, error) {
	if typ.IsList() {
		element, err := describeField("element", typ.Elem(), precision, scale)
		if err != nil {
			return nil, err
		}
		items, err := schema.NewGroupNode("list", parquet.Repetitions.Repeated, schema.FieldList{element}, -1)
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNodeLogical(name, parquet.Repetitions.Optional, schema.FieldList{items}, schema.NewListLogicalType(), -1)
	}
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical, length := parquet.Types.ByteArray, -1
	switch typ {
	case table.Null:
		physical, logical = parquet.Types.Int32, schema.NullLogicalType{}
	case table.Bool:
		physical = parquet.Types.Boolean
	case table.Int:
		physical = parquet.Types.Int64
	case table.Decimal:
		physical, logical, length = parquet.Types.FixedLenByteArray, schema.NewDecimalLogicalType(int32(precision), int32(scale)), decimalBytes
	case table.Float:
		physical = parquet.Types.Double
	case table.Text:
		logical = schema.StringLogicalType{}
	case table.Date:
		physical, logical = parquet.Types.Int32, schema.DateLogicalType{}
	case table.Datetime, table.Timestamp:
		physical, logical = parquet.Types.Int64, schema.NewTimestampLogicalType(typ == table.Timestamp, schema.TimeUnitMicros)
	case table.JSON:
		logical = schema.JSONLogicalType{}
	case table.Bytes: // a plain byte array
	}
	return schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Optional, logical, physical, length, -1)
}
