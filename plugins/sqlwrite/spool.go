package sqlwrite

import (
	"bufio"
	"io"
	"math"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const spoolMemory = 8 << 20

// spool keeps a table: its first batches in memory, and the rest in a scratch file.
type spool struct {
	schema    table.Schema
	rows      int64
	held      []*table.Batch
	heldBytes int
	file      *scratch.File
	frames    int
}

func (s *spool) Schema() table.Schema { return s.schema }

func (s *spool) add(batch *table.Batch) (err error) {
	if s.rows += int64(batch.Len()); s.heldBytes < spoolMemory {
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
	s.frames++
	return nil
}

func (s *spool) Each(do func(*table.Batch) error) error {
	for _, batch := range s.held {
		if err := do(batch); err != nil {
			return err
		}
	}
	frames := bufio.NewReader(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for range s.frames {
		batch, err := arrowio.Read(frames, s.schema)
		if err != nil {
			return sdk.Failf("io", "cannot read spilled rows back: %v", err)
		}
		if err := do(batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
}
