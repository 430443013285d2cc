package loadfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// file is one file to load. It is read more than once, and must stay as it was when it was first opened.
type file struct {
	path  string
	shown string // the path as the workflow would write it
	name  string // for fileColumn
	format.Choice
	first    fs.FileInfo
	fetched  *io.SectionReader // the copy of an object, in place of path
	modified time.Time         // of that object
}

func (f *file) source() input.Source { return input.Source{Name: f.shown, Open: f.open} }

func (f *file) open() (io.ReadCloser, error) {
	if f.fetched != nil {
		return io.NopCloser(io.NewSectionReader(f.fetched, 0, f.fetched.Size())), nil
	}
	return f.openLocal()
}

// withBlob opens the file for a format that is read at any offset.
func (f *file) withBlob(do func(input.Blob) error) error {
	if f.fetched != nil {
		return do(input.Blob{Name: f.shown, SectionReader: f.fetched})
	}
	r, err := f.openLocal()
	if err != nil {
		return err
	}
	defer r.Close()
	return cmp.Or(do(input.Blob{Name: f.shown, SectionReader: io.NewSectionReader(r.opened, 0, f.first.Size())}), r.check())
}

func (f *file) openLocal() (*reader, error) {
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, readFailure(f.shown, err)
	}
	r := &reader{file: f, opened: opened}
	if err := r.check(); err != nil {
		opened.Close()
		return nil, err
	}
	return r, nil
}

func (f *file) is(now fs.FileInfo) bool {
	return os.SameFile(f.first, now) && f.first.Size() == now.Size() && f.first.ModTime().Equal(now.ModTime()) && !touched(f.first, now)
}

// changed reports whether a file that has been opened is now another, or gone.
func (f *file) changed() bool {
	now, err := os.Stat(f.path)
	return f.first != nil && (err != nil || !f.is(now))
}

// reader ends with io.EOF only if the file is unchanged.
type reader struct {
	file   *file
	opened *os.File
}

func (r *reader) Read(buffer []byte) (int, error) {
	n, err := r.opened.Read(buffer)
	if errors.Is(err, io.EOF) {
		return n, cmp.Or(r.check(), io.EOF)
	} else if err != nil {
		return n, readFailure(r.file.shown, err)
	}
	return n, nil
}

func (r *reader) Close() error { return r.opened.Close() }

func (r *reader) check() error {
	now, err := r.opened.Stat()
	switch {
	case err != nil:
		return readFailure(r.file.shown, err)
	case r.file.first == nil:
		r.file.first = now
	case !r.file.is(now):
		return r.file.source().Changed()
	}
	return nil
}

func readFailure(shown string, err error) error {
	code := "io"
	if errors.Is(err, fs.ErrNotExist) {
		code = "fileNotFound"
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return pathFailure(code, "cannot read %s: %v", shown, err)
}

func pathFailure(code, format string, args ...any) error {
	failure := sdk.Failf(code, format, args...)
	failure.Place = sdk.At("path")
	return failure
}
