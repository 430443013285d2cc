package parquet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// A row group has groupBytes of a table. One of long rows goes on to fewestRows, or to four times that size.
// Each core works on one, in memory.
const groupBytes, fewestRows = 16 << 20, 1 << 15

const magic = "PAR1"

// Write writes the rows with Snappy, and returns how many there were.
func Write(ctx context.Context, out io.Writer, rows table.Reader) (int64, error) {
	return write(ctx, out, rows, groupBytes)
}

// writing is what the workers of one [Write] share.
type writing struct {
	rows       table.Reader
	groupBytes int
	out        io.Writer
	groups     []rowGroup

	// Parquet has one scale for a column. So decimals wait for the last row, and the other columns' pages with them.
	decimals []int // the columns
	digits   []digits
	waiting  sdk.Spool
}

type rowGroup struct {
	rows   int
	chunks []chunk
	parts  int // batches of decimals that follow its pages in the spool
}

func write(ctx context.Context, out io.Writer, rows table.Reader, groupBytes int) (int64, error) {
	columns := rows.Schema()
	if len(columns) == 0 {
		return 0, sdk.Failf("badInput", "the table has no columns, and Parquet needs one; name them in a schema node")
	}
	w := &writing{rows: rows, groupBytes: groupBytes, out: out, digits: make([]digits, len(columns))}
	defer w.waiting.Close()
	for at, field := range columns {
		if holdsDecimals(field) {
			w.decimals = append(w.decimals, at)
		}
	}
	_, err := io.WriteString(out, magic)
	if err == nil {
		err = inorder.Run(ctx, func() inorder.Worker { return &groupWriter{writing: w} })
	}
	scales := make([]int, len(columns))
	for i := 0; i < len(columns) && err == nil; i++ {
		scales[i], err = w.digits[i].scaleFor(columns[i])
	}
	if err == nil && w.decimals != nil {
		line := &waitingLine{writing: w, scales: scales}
		err = inorder.Run(ctx, func() inorder.Worker { return &decimalWriter{waitingLine: line} })
	}
	if err != nil {
		return 0, err
	}
	return w.writeFooter(scales)
}

func (w *writing) writeFooter(scales []int) (rows int64, _ error) {
	root, err := describe(w.rows.Schema(), scales)
	if err != nil {
		return 0, err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithCreatedBy("weft version 1"))
	builder, at := metadata.NewFileMetadataBuilder(schema.NewSchema(root), properties, nil), int64(len(magic))
	for number, group := range w.groups {
		entry := builder.AppendRowGroup()
		entry.SetNumRows(group.rows)
		for _, c := range group.chunks {
			err, at = cmp.Or(err, c.describe(entry.NextColumnChunk(), at)), at+c.size
		}
		err, rows = cmp.Or(err, entry.Finish(0, int16(number))), rows+int64(group.rows)
	}
	footer, footerErr := builder.Finish()
	if err = cmp.Or(err, footerErr); err != nil {
		return 0, err
	}
	var stored bytes.Buffer
	if _, err := footer.WriteTo(&stored, nil); err != nil {
		return 0, err
	}
	_, err = w.out.Write(append(binary.LittleEndian.AppendUint32(stored.Bytes(), uint32(stored.Len())), magic...))
	return rows, err
}

func (c chunk) describe(entry *metadata.ColumnChunkMetaDataBuilder, start int64) error {
	info := metadata.ChunkMetaInfo{NumValues: c.entries, IndexPageOffset: -1, DataPageOffset: start + c.dictionarySize, CompressedSize: c.size, UncompressedSize: c.bare}
	pages := metadata.EncodingStats{DataEncodingStats: map[parquet.Encoding]int32{parquet.Encodings.Plain: c.pages}}
	if c.dictionarySize > 0 {
		info.DictPageOffset = start
		pages.DictEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
		pages.DataEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.RLEDict: c.pages}
	}
	c.statistics.Signed = entry.Descr().SortOrder() == schema.SortSIGNED
	entry.SetStats(c.statistics)
	return entry.Finish(info, c.dictionarySize > 0, false, pages)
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
