package parquet

import (
	"cmp"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// leaf is a cursor on one stored column: an entry for each value, null and empty list.
type leaf struct {
	path    string
	index   int // among the file's
	column  *schema.Column
	typ     table.Type
	fromInt func(int64) (table.Value, error)
	// fromBytes may share the memory of its argument.
	fromBytes              func([]byte) (table.Value, error)
	nanos                  int64 // of the last time that was read, past its microsecond
	cutsNanos, spellsNanos bool

	chunk            file.ColumnChunkReader
	load             func() (entries int64, values int, _ error)
	value            func(i int) (table.Value, error)
	defines, repeats []int16
	at, entries      int
	taken, values    int
}

func newLeaf(column *schema.Column) *leaf {
	l := &leaf{path: column.Path(), column: column}
	switch column.PhysicalType() {
	case parquet.Types.Boolean:
		l.typ = table.Bool
	case parquet.Types.Float, parquet.Types.Double:
		l.typ = table.Float
	case parquet.Types.Int96:
		l.typ = table.Timestamp
	case parquet.Types.Int32, parquet.Types.Int64:
		l.typ, l.fromInt = l.intMeaning()
	default:
		l.typ, l.fromBytes = bytesMeaning(column.LogicalType())
	}
	if _, isNull := column.LogicalType().(schema.NullLogicalType); isNull {
		l.typ = table.Null
	}
	return l
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, defines, repeats []int16) (int64, int, error)
}

func readWith[T any](l *leaf, reader batchReader[T], toValue func(T) (table.Value, error)) {
	values := make([]T, len(l.defines))
	l.load = func() (int64, int, error) { return reader.ReadBatch(int64(len(values)), values, l.defines, l.repeats) }
	l.value = func(i int) (table.Value, error) { return toValue(values[i]) }
}

// pageReader reads byte arrays where they lie, so that a run of long ones is not copied all at once.
type pageReader struct {
	*file.ByteArrayColumnChunkReader
}

func (r pageReader) ReadBatch(size int64, values []parquet.ByteArray, defines, repeats []int16) (int64, int, error) {
	if !r.HasNext() {
		return 0, 0, nil
	}
	return r.ReadBatchInPage(size, values, defines, repeats)
}

// start turns to a row group's chunk, to be read that many entries at a time.
func (l *leaf) start(chunk file.ColumnChunkReader, entries int) {
	l.chunk, l.at, l.entries = chunk, 0, 0
	l.defines, l.repeats = make([]int16, entries), make([]int16, entries)
	switch chunk := chunk.(type) {
	case *file.BooleanColumnChunkReader:
		readWith(l, chunk, func(b bool) (table.Value, error) { return table.BoolValue(b), nil })
	case *file.Int32ColumnChunkReader:
		readWith(l, chunk, func(n int32) (table.Value, error) { return l.fromInt(int64(n)) })
	case *file.Int64ColumnChunkReader:
		readWith(l, chunk, l.fromInt)
	case *file.Int96ColumnChunkReader:
		readWith(l, chunk, l.fromInt96)
	case *file.Float32ColumnChunkReader:
		readWith(l, chunk, fromFloat32)
	case *file.Float64ColumnChunkReader:
		readWith(l, chunk, func(f float64) (table.Value, error) { return table.FloatValue(f), nil })
	case *file.ByteArrayColumnChunkReader:
		readWith(l, pageReader{chunk}, func(b parquet.ByteArray) (table.Value, error) { return l.fromBytes(b) })
	case *file.FixedLenByteArrayColumnChunkReader:
		readWith(l, chunk, func(b parquet.FixedLenByteArray) (table.Value, error) { return l.fromBytes(b) })
	}
}

// fill makes sure of a next entry, or returns io.ErrUnexpectedEOF.
func (l *leaf) fill() error {
	if l.at < l.entries {
		return nil
	}
	entries, values, err := l.load()
	l.at, l.entries, l.taken, l.values = 0, int(entries), 0, values
	if err = cmp.Or(err, l.chunk.Err()); err != nil {
		// It is not wrapped, so that it cannot pass for the chunk's end.
		return errors.New("the file is damaged: " + err.Error())
	}
	if entries == 0 {
		return io.ErrUnexpectedEOF
	}
	return nil
}

func (l *leaf) defined() int16 { return l.defines[l.at] }

func (l *leaf) take() (table.Value, error) {
	if l.taken == l.values || l.typ == table.Null {
		return table.Value{}, errors.New("the file is damaged: its values do not match its nulls")
	}
	l.at, l.taken = l.at+1, l.taken+1
	v, err := l.value(l.taken - 1)
	if err == nil && (l.nanos != 0 || l.spellsNanos) {
		return l.withNanoseconds(v)
	}
	return v, err
}

func fromFloat32(f float32) (table.Value, error) { return table.FloatValue(convert.Float32(f)), nil }
