// Package parquet reads and writes Parquet files, a row group at a time.
//
// It works on Arrow's column readers and writers, not on its record readers, which lose INT96 timestamps past 2262.
package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/cells"
	"github.com/weft/weft/sdk/table"
)

// File is a Parquet file whose footer has been read.
type File struct {
	name    string
	blob    input.Blob
	reader  *file.Reader
	columns []*field
	read    []int   // the columns that are
	leaves  []*leaf // theirs
	schema  table.Schema
	given   table.Type // by the user, to the column that is being opened
}

// Open reads a file's footer.
func Open(blob input.Blob, rules cell.Rules) (_ *File, err error) {
	f := &File{name: blob.Name, blob: blob}
	defer f.explain(&err)
	footer := plainFooter(blob)
	if err := checkFooter(footer); err != nil {
		return nil, err
	}
	properties := parquet.NewReaderProperties(nil)
	properties.BufferedStreamEnabled, properties.MaxUncompressedPageSize = true, 2*input.MaxRowBytes
	properties.MaxCompressedPageSize = blob.Size()
	options := []file.ReadOption{file.WithReadProps(properties)}
	if hideUnknownTypes(footer) {
		known, err := metadata.NewFileMetaData(footer, nil)
		if err != nil {
			return nil, err
		}
		known.SetSourceFileSize(blob.Size())
		options = append(options, file.WithMetadata(known))
	}
	if f.reader, err = file.NewParquetReader(blob, options...); err != nil {
		return nil, err
	}
	layout := f.reader.MetaData().Schema
	if layout.NumColumns() > input.MaxColumns {
		return nil, sdk.Failf("badInput", "%s: %v", f.name, input.ManyColumns(0))
	}
	var names []string
	for i := range layout.Root().NumFields() {
		names = append(names, validName(layout.Root().Field(i).Name()))
	}
	f.schema = cells.Names(names)
	for i, given := range rules.TypesOf(f.schema) {
		f.given = given
		column, err := f.field(layout.Root().Field(i), levels{})
		if err != nil {
			return nil, err
		}
		f.columns, f.schema[i].Type = append(f.columns, column), column.typ
	}
	return f, nil
}

// explain words an error of the library, which also panics on some damaged files.
func (f *File) explain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if _, worded := errors.AsType[*sdk.Failure](*err); *err != nil && !worded {
		*err = sdk.Failf("badInput", "%s cannot be read as Parquet (%v); it is damaged, encrypted or in another format", f.name, *err)
	}
}

// Schema returns the columns.
func (f *File) Schema() table.Schema { return f.schema }

// Rows returns how many rows the footer promises.
func (f *File) Rows() int64 { return f.reader.NumRows() }

// Selection is the part of a file to read. The zero Selection is all of it.
type Selection struct {
	Unread  []bool       // by column
	Filters []sdk.Filter // that [File.CanFilter] allows
	Omit    func(rows int64)
}

// Read emits the rows in order.
func (f *File) Read(ctx context.Context, part Selection, emit func(*table.Batch) error) error {
	f.leaves, f.schema = nil, slices.Clone(f.schema)
	for at, column := range f.columns {
		if part.Unread != nil && part.Unread[at] {
			f.schema[at] = f.schema[at].AsUnread()
		} else {
			f.leaves, f.read = append(f.leaves, column.leaves...), append(f.read, at)
		}
	}
	var done int64
	for group := 0; group < f.reader.NumRowGroups() && len(f.columns) > 0; group++ {
		if f.excludes(group, part.Filters) {
			rows := f.reader.MetaData().RowGroup(group).NumRows()
			done += rows
			part.Omit(rows)
			continue
		}
		rows, err := f.startGroup(group)
		for rows > 0 && err == nil {
			var batch *table.Batch
			if batch, err = f.nextBatch(rows, done); err == nil {
				rows, done = rows-int64(batch.Len()), done+int64(batch.Len())
				err = cmp.Or(ctx.Err(), emit(batch))
			}
		}
		if err != nil {
			return err
		}
	}
	if done != f.Rows() && len(f.columns) > 0 {
		return sdk.Failf("badInput", "%s is damaged: it holds %d rows, but its footer says %d", f.name, done, f.Rows())
	}
	return nil
}

func (f *File) startGroup(index int) (rows int64, err error) {
	defer f.explain(&err)
	group := f.reader.RowGroup(index)
	for _, l := range f.leaves {
		chunk, err := group.Column(l.index)
		if err != nil {
			return 0, err
		}
		stored, err := group.MetaData().ColumnChunk(l.index)
		if err != nil {
			return 0, err
		}
		if err := checkPages(f.blob, stored); err != nil {
			return 0, sdk.Failf("badInput", "%s is damaged: in row group %d, column %q, %v; get a whole copy", f.name, index+1, l.path, err)
		}
		l.start(chunk, max(16, min(1024, 100_000/len(f.leaves))))
	}
	return group.NumRows(), nil
}

// nextBatch reads up to the rows that are left in the group.
func (f *File) nextBatch(left, done int64) (_ *table.Batch, err error) {
	defer f.explain(&err)
	builders := make([]*table.Builder, len(f.columns))
	for _, i := range f.read {
		builders[i] = table.NewBuilder(f.columns[i].typ, int(min(left, int64(table.BatchBytes/16/len(f.read)))))
	}
	rows := 0
	for size := 0; size < table.BatchBytes && int64(rows) < left; rows++ {
		size++
		for _, i := range f.read {
			column := f.columns[i]
			value, err := column.read()
			own := sizeOf(value)
			if err == nil && own > input.MaxCellBytes+8 {
				err = errLongCell
			}
			if err != nil {
				return nil, sdk.Failf("badInput", "%s, row %d, column %q: %v", f.name, done+int64(rows)+1, column.name, err)
			}
			builders[i].Append(value)
			size += own
		}
	}
	for _, l := range f.leaves {
		if int64(rows) < left {
			break
		}
		if err := l.fill(); err == nil {
			return nil, fmt.Errorf("%q has more values than there are rows", l.path)
		} else if !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, err
		}
	}
	columns := make([]*table.Column, len(builders))
	for i, builder := range builders {
		if columns[i] = table.NewNulls(table.Null, rows); builder != nil {
			columns[i] = builder.Finish()
		}
	}
	return table.NewBatch(f.schema, columns, rows), nil
}

var errLongCell = fmt.Errorf("the cell is over the limit of %d MB", input.MaxCellBytes/1_000_000)

func sizeOf(v table.Value) int {
	if v.Type().IsList() {
		return 8 + v.List().Size()
	}
	return 8 + len(v.Text())
}
