package place

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
)

// diskFile is read where it is, more than once, so it must stay as it was when it was first opened.
type diskFile struct {
	path  string
	file  *File
	first fs.FileInfo
}

func (f *diskFile) Open() (Reader, error) {
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, readFailure(f.file.Path, err)
	}
	r := &diskReader{f, opened}
	if err := r.check(); err != nil {
		opened.Close()
		return nil, err
	}
	return r, nil
}

func (f *diskFile) is(now fs.FileInfo) bool {
	return os.SameFile(f.first, now) && f.first.Size() == now.Size() && f.first.ModTime().Equal(now.ModTime()) && !touched(f.first, now)
}

func (f *diskFile) Changed() bool {
	now, err := os.Stat(f.path)
	return f.first != nil && (err != nil || !f.is(now))
}

type diskReader struct {
	of     *diskFile
	opened *os.File
}

func (r *diskReader) Read(buffer []byte) (int, error) {
	n, err := r.opened.Read(buffer)
	if errors.Is(err, io.EOF) {
		return n, cmp.Or(r.check(), io.EOF)
	} else if err != nil {
		return n, readFailure(r.of.file.Path, err)
	}
	return n, nil
}

func (r *diskReader) ReadAt(buffer []byte, offset int64) (int, error) {
	return r.opened.ReadAt(buffer, offset)
}

func (r *diskReader) Size() int64 { return r.of.first.Size() }

// Close fails if the file has changed, for a reader that never comes to its end.
func (r *diskReader) Close() error {
	defer r.opened.Close()
	return r.check()
}

func (r *diskReader) check() error {
	now, err := r.opened.Stat()
	switch f := r.of; {
	case err != nil:
		return readFailure(f.file.Path, err)
	case f.first == nil:
		f.first, f.file.Size, f.file.Modified = now, now.Size(), now.ModTime()
	case !f.is(now):
		return Changed(f.file.Path)
	}
	return nil
}
