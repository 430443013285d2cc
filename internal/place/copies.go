package place

import (
	"bufio"
	"context"
	"io"

	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
)

// Copies keeps any number of files in one temporary file. The zero Copies is ready for use, and must be closed.
type Copies struct {
	file *scratch.File
	size int64
}

// Add keeps what write gives. Each call of fresh starts the copy again.
func (c *Copies) Add(write func(fresh func() io.Writer) error) (_ Copy, err error) {
	if c.file == nil {
		if c.file, err = scratch.Create(); err != nil {
			return Copy{}, sdk.Failf("io", "%v", err)
		}
	}
	out := &copyWriter{file: c.file, at: c.size}
	err = write(func() io.Writer {
		out.at = c.size
		return out
	})
	if out.err != nil {
		return Copy{}, sdk.Failf("io", "cannot keep a file's copy (set TMPDIR to a folder with room): %v", out.err)
	}
	kept := Copy{c.file, c.size, out.at - c.size}
	c.size = out.at
	return kept, err
}

// Close removes them all.
func (c *Copies) Close() {
	if c.file != nil {
		c.file.Close()
	}
}

type copyWriter struct {
	file io.WriterAt
	at   int64
	err  error
}

func (w *copyWriter) Write(data []byte) (int, error) {
	n, err := w.file.WriteAt(data, w.at)
	w.at += int64(n)
	if err != nil {
		w.err = err
	}
	return n, err
}

// Copy is the [Content] of a file among [Copies].
type Copy struct {
	file         io.ReaderAt
	offset, size int64
}

// Open never fails.
func (c Copy) Open() (Reader, error) { return copyReader{c.section()}, nil }

// Changed is never true.
func (Copy) Changed() bool { return false }

func (c Copy) section() *io.SectionReader { return io.NewSectionReader(c.file, c.offset, c.size) }

type copyReader struct{ *io.SectionReader }

func (copyReader) Close() error { return nil }

// heldStaging keeps files in a temporary one, for a place that should hear nothing before the commit.
type heldStaging struct {
	copies Copies
	files  []heldFile
	commit func(context.Context, []heldFile) error
}

type heldFile struct {
	path, mediaType string
	Copy
}

func (s *heldStaging) Add(path, mediaType string, write func(io.Writer) error) error {
	kept, err := s.copies.Add(func(fresh func() io.Writer) error { return buffered(fresh(), write) })
	s.files = append(s.files, heldFile{path, mediaType, kept})
	return err
}

func (s *heldStaging) Commit(ctx context.Context) error { return s.commit(ctx, s.files) }
func (s *heldStaging) Discard()                         { s.copies.Close() }

// buffered gathers small pieces, and keeps the first error for a writer that does not look.
func buffered(to io.Writer, write func(io.Writer) error) error {
	out := bufio.NewWriterSize(to, 16<<10)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}
