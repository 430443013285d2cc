// Package spool keeps a table for a sink that has to see all its rows before it writes any.
package spool

import (
	"bufio"
	"io"
	"math"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const mostHeld = 8 << 20

// Table has its first batches in memory, and the rest in a scratch file.
type Table struct {
	schema    table.Schema
	rows      int64
	held      []*table.Batch
	heldBytes int
	file      *scratch.File
	frames    []table.Schema // of each batch in the file
}

// New returns an empty table, which must be closed.
func New(schema table.Schema) *Table { return &Table{schema: schema} }

// Schema returns the columns.
func (s *Table) Schema() table.Schema { return s.schema }

// Len counts the rows.
func (s *Table) Len() int64 { return s.rows }

// Add appends rows, which keep their own schema.
func (s *Table) Add(batch *table.Batch) (err error) {
	if s.rows += int64(batch.Len()); s.heldBytes < mostHeld {
		s.held, s.heldBytes = append(s.held, batch), s.heldBytes+batch.Size()
		return nil
	}
	if s.file == nil {
		if s.file, err = scratch.Create(); err != nil {
			return sdk.Failf("io", "%v", err)
		}
	}
	if _, err := arrowio.Write(s.file, batch); err != nil {
		return sdk.Failf("io", "cannot spill rows to disk (set TMPDIR to a folder with room): %v", err)
	}
	s.frames = append(s.frames, batch.Schema())
	return nil
}

// Each gives the batches in order, as often as it is called.
func (s *Table) Each(do func(*table.Batch) error) error {
	for _, batch := range s.held {
		if err := do(batch); err != nil {
			return err
		}
	}
	frames := bufio.NewReader(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for _, schema := range s.frames {
		batch, err := arrowio.Read(frames, schema)
		if err != nil {
			return sdk.Failf("io", "cannot read spilled rows back: %v", err)
		}
		if err := do(batch); err != nil {
			return err
		}
	}
	return nil
}

// Close removes the file.
func (s *Table) Close() {
	if s.file != nil {
		s.file.Close()
	}
}
