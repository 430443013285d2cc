// Package parquet reads and writes Parquet files, a row group at a time.
//
// It works on Arrow's column readers and writers, not on its record readers, which lose INT96 timestamps past 2262.
package parquet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/inorder"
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
	schema  table.Schema
	given   []table.Type // by the user
}

// Open reads a file's footer.
func Open(blob input.Blob, rules cell.Rules) (_ *File, err error) {
	f := &File{name: blob.Name, blob: blob}
	defer f.explain(&err)
	footer := plainFooter(blob)
	if err := checkFooter(footer); err != nil {
		return nil, err
	}
	options := []file.ReadOption{f.readingWith(nil)}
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
	f.given = rules.TypesOf(f.schema)
	if f.columns, err = f.newFields(); err != nil {
		return nil, err
	}
	for i, column := range f.columns {
		f.schema[i].Type = column.typ
	}
	return f, nil
}

func (f *File) readingWith(allocator memory.Allocator) file.ReadOption {
	properties := parquet.NewReaderProperties(allocator)
	properties.BufferedStreamEnabled, properties.MaxUncompressedPageSize = true, 2*input.MaxRowBytes
	properties.MaxCompressedPageSize = f.blob.Size()
	return file.WithReadProps(properties)
}

// newFields returns a cursor on each column.
func (f *File) newFields() (columns []*field, _ error) {
	walk := &schemaWalk{name: f.name, layout: f.reader.MetaData().Schema}
	for i, given := range f.given {
		walk.given = given
		column, err := walk.field(walk.layout.Root().Field(i), levels{})
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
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
	// Lend says that a batch is done with once it has been emitted.
	Lend bool

	byValues bool // no page is read directly, so that tests can compare the two
}

// reading is what the workers of one [File.Read] share.
type reading struct {
	Selection
	ctx    context.Context
	file   *File
	paged  *file.Reader // the same, for page cursors, which need no zeroed memory
	schema table.Schema
	leaves int // that are read
	emit   func(*table.Batch) error

	nextGroup int
	nextRow   int64
}

// Read emits the rows in order.
func (f *File) Read(ctx context.Context, part Selection, emit func(*table.Batch) error) error {
	if len(f.columns) == 0 {
		return nil
	}
	paged, err := file.NewParquetReader(f.blob, f.readingWith(recycler{}), file.WithMetadata(f.reader.MetaData()))
	if err != nil {
		return err
	}
	r := &reading{Selection: part, ctx: ctx, file: f, paged: paged, schema: slices.Clone(f.schema), emit: emit}
	for at, column := range f.columns {
		if part.Unread != nil && part.Unread[at] {
			r.schema[at] = r.schema[at].AsUnread()
		} else {
			r.leaves += len(column.leaves)
		}
	}
	if err := inorder.Run(ctx, r.newWorker); err != nil {
		return err
	}
	if r.nextRow != f.Rows() {
		return sdk.Failf("badInput", "%s is damaged: it holds %d rows, but its footer says %d", f.name, r.nextRow, f.Rows())
	}
	return nil
}
