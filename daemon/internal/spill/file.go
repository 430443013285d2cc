package spill

import (
	"bufio"
	"context"
	"io"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// File holds batches in a private temporary file. The zero File is ready, and makes that file when it is first
// written. One goroutine may write while others read.
type File struct {
	file *scratch.File
	size int64
}

// Extent is where a batch is in a file.
type Extent struct{ from, size int64 }

func cannotRead(err error) error { return sdk.Failf("io", "cannot read spilled rows back: %v", err) }

func cannotWrite(err error) error {
	return sdk.Failf("io", "rows did not fit in memory, and cannot be kept on disk: %v; make room, set TMPDIR to another folder, or allow more memory", err)
}

// Write adds a batch.
func (f *File) Write(batch *table.Batch) (Extent, error) {
	if err := f.create(); err != nil {
		return Extent{}, err
	}
	size, err := arrowio.Write(f.file, batch)
	if err != nil {
		return Extent{}, cannotWrite(err)
	}
	f.size += size
	return Extent{f.size - size, size}, nil
}

func (f *File) create() (err error) {
	if f.file == nil {
		if f.file, err = scratch.Create(); err != nil {
			return cannotWrite(err)
		}
	}
	return nil
}

func (f *File) append(data []byte) error {
	if err := f.create(); err != nil {
		return err
	}
	if _, err := f.file.Write(data); err != nil {
		return cannotWrite(err)
	}
	f.size += int64(len(data))
	return nil
}

func (f *File) readAt(data []byte, from int64) error {
	if _, err := f.file.ReadAt(data, from); err != nil {
		return cannotRead(err)
	}
	return nil
}

// Read brings a batch back.
func (f *File) Read(at Extent, schema table.Schema) (*table.Batch, error) {
	batch, err := arrowio.Read(bufio.NewReader(io.NewSectionReader(f.file, at.from, at.size)), schema)
	if err != nil {
		return nil, cannotRead(err)
	}
	return batch, nil
}

// Close removes the file. It may be called again.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is needed
	}
}

// sequence is some of a file's batches, in order.
type sequence struct {
	extents []Extent
	size    int64 // in memory
	rows    int64
}

func (s *sequence) add(file *File, batch *table.Batch) error {
	at, err := file.Write(batch)
	s.extents, s.size, s.rows = append(s.extents, at), s.size+int64(batch.Size()), s.rows+int64(batch.Len())
	return err
}

type sequenceReader struct {
	ctx     context.Context
	file    *File
	schema  table.Schema
	extents []Extent
}

func (r *sequenceReader) Schema() table.Schema { return r.schema }

func (r *sequenceReader) Next() (*table.Batch, error) {
	if len(r.extents) == 0 {
		return nil, io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	at := r.extents[0]
	r.extents = r.extents[1:]
	return r.file.Read(at, r.schema)
}
