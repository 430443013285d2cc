package record

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// tableFile is a table that is being recorded.
type tableFile struct {
	Table
	recorder *recorder
	file     *os.File
}

func (r *recorder) create(schema table.Schema) (*tableFile, error) {
	f := &tableFile{recorder: r, Table: Table{File: fmt.Sprint(r.files.Add(1), ".frames"), Columns: make([]Column, len(schema))}}
	for i, field := range r.redact.schema(schema) {
		f.Columns[i] = Column{field.Name, field.Type.String()}
	}
	if !r.IsPreview() {
		var err error
		f.file, err = os.OpenFile(filepath.Join(r.folder, f.File), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		return f, cannotRecord(err)
	}
	nameless, err := scratch.Create()
	if err != nil {
		return nil, cannotRecord(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.nameless[f.File], f.file = nameless, nameless.File
	return f, nil
}

func (f *tableFile) write(batch *table.Batch) error {
	_, err := arrowio.Write(f.file, f.recorder.redact.batch(batch))
	return cannotRecord(err)
}

// finish leaves a preview's file open, since nothing else keeps it.
func (f *tableFile) finish() error {
	err := arrowio.WriteEnd(f.file)
	if !f.recorder.IsPreview() {
		err = errors.Join(err, f.file.Close())
	}
	return cannotRecord(err)
}

// discard frees the room of a finished file that nothing will read.
func (f *tableFile) discard() {
	if f.recorder.IsPreview() {
		_ = f.file.Truncate(0)
	} else {
		_ = os.Remove(f.file.Name())
	}
}

func cannotRecord(err error) error {
	if err == nil {
		return nil
	}
	return sdk.Failf("io", "cannot record the node's rows: %v", err)
}

// IsPreview reports whether it is of a run with every effect off.
func (r *Recording) IsPreview() bool { return r.nameless != nil }

// Remove deletes the recording.
func (r *Recording) Remove() (err error) {
	if !r.IsPreview() {
		return os.RemoveAll(r.folder)
	}
	for _, file := range r.nameless {
		err = errors.Join(err, file.Close())
	}
	clear(r.nameless)
	return err
}

func (r *Recording) open(t Table) (io.ReadCloser, error) {
	if file := r.nameless[t.File]; file != nil {
		return io.NopCloser(io.NewSectionReader(file, 0, math.MaxInt64)), nil
	}
	return os.OpenInRoot(r.folder, t.File)
}

// Read gives a table's rows to a function. That of a port which was never announced has no columns.
func (r *Recording) Read(t Table, take func(table.Reader) error) (err error) {
	schema := make(table.Schema, len(t.Columns))
	for i, column := range t.Columns {
		schema[i].Name = column.Name
		if schema[i].Type, err = table.ParseType(column.Type); err != nil {
			return err
		}
	}
	if t.File == "" {
		return take(table.NewReader(schema))
	}
	file, err := r.open(t)
	if err != nil {
		return fmt.Errorf("the recording of run %s is damaged: %w", r.ID, err)
	}
	defer file.Close()
	return take(frameReader{bufio.NewReader(file), schema, r.ID, t.File})
}

type frameReader struct {
	frames    io.Reader
	schema    table.Schema
	run, file string
}

func (f frameReader) Schema() table.Schema { return f.schema }

func (f frameReader) Next() (*table.Batch, error) {
	batch, err := arrowio.Read(f.frames, f.schema)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("the recording of run %s is damaged: %s: %w", f.run, f.file, err)
	}
	return batch, err
}
