package place

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/stage"
	"github.com/weft/weft/sdk"
)

type diskKind struct{}

func (diskKind) check(string) *sdk.Problem { return nil }

func (diskKind) open(_ context.Context, dir, _ string) (Place, error) { return disk{dir}, nil }

type disk struct{ dir string }

func (d disk) whole(path string) string { return sdk.Info{Dir: d.dir}.Path(path) }

func (d disk) List(ctx context.Context, path string) (Listing, error) {
	return findInTree(ctx, glob.Disk, d.dir, path, func(path string) string { return path })
}

func (d disk) Fetch(_ context.Context, f *File, _ *Copies) error {
	f.Content = &diskFile{path: d.whole(f.Path), file: f}
	return nil
}

func (disk) Close() {}

func (d disk) Move(ctx context.Context, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(d.whole(to)), 0o777); err != nil {
		return writeFailure(to, err)
	}
	if err := os.Rename(d.whole(from), d.whole(to)); !errors.Is(err, syscall.EXDEV) {
		return writeFailure(to, err)
	}
	original, err := os.Open(d.whole(from))
	if err != nil {
		return readFailure(from, err)
	}
	defer original.Close()
	staged := d.Stage()
	defer staged.Discard()
	if err := staged.Add(to, "", func(out io.Writer) error {
		_, err := io.Copy(out, original)
		return err
	}); err != nil {
		return err
	}
	if err := staged.Commit(ctx); err != nil {
		return err
	}
	return writeFailure(from, os.Remove(d.whole(from)))
}

func (d disk) Stage() Staging { return &diskStaging{disk: d} }

type diskStaging struct {
	disk
	files []stagedFile
}

type stagedFile struct {
	*stage.File
	path string
}

func (f stagedFile) Write(data []byte) (int, error) {
	n, err := f.File.Write(data)
	return n, writeFailure(f.path, err)
}

func (s *diskStaging) Add(path, _ string, write func(io.Writer) error) error {
	if len(s.files) > 0 {
		last := s.files[len(s.files)-1]
		if err := last.Park(); err != nil {
			return writeFailure(last.path, err)
		}
	}
	created, err := stage.Create(s.whole(path))
	if err != nil {
		return writeFailure(path, err)
	}
	f := stagedFile{created, path}
	s.files = append(s.files, f)
	if err := buffered(f, write); err != nil {
		return err
	}
	return writeFailure(path, f.Sync())
}

func (s *diskStaging) Commit(context.Context) (err error) {
	for _, f := range s.files {
		if err := f.Commit(); err != nil {
			return writeFailure(f.path, err)
		}
	}
	for _, f := range s.files {
		// Some file systems cannot sync a folder, and the files are in place either way.
		if syncErr := f.SyncFolders(); errors.Is(syncErr, syscall.EIO) {
			err = cmp.Or(err, writeFailure(f.path, syncErr))
		}
	}
	return err
}

func (s *diskStaging) Discard() {
	for _, f := range s.files {
		f.Discard()
	}
}
