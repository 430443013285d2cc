// Package stage writes a file out of sight, and then puts it in its target's place in one step.
package stage

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// writeBackBytes is how much may be written before the system is asked to start moving it to the disk.
const writeBackBytes = 4 << 20

// flushBytes is how much may be written before the disk is asked to empty its own cache, which would otherwise all
// be waited for at the end.
const flushBytes = 16 << 20

// File is the next content of a target. Until Commit, the target and its folders stay as they are.
type File struct {
	file   *os.File
	target string // with no symbolic link in it
	folder string // that it is staged in
	name   string // of the staged file; empty while it has none

	made int // folders that Commit made

	written, writtenBack, flushed int64
	flushing                      sync.Mutex // held while a flush goes on behind the writes
	flushErr                      error      // kept, since the system reports a failed write only once
}

// Create stages a file for target, or for the file that target is a symbolic link to. Always call Discard after.
func Create(target string) (*File, error) { return create(target, createUnnamed) }

func create(target string, unnamed func(folder string, mode fs.FileMode) *os.File) (*File, error) {
	target, err := resolve(target, 0)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o666)
	old, err := os.Stat(target)
	switch {
	case err == nil && old.IsDir():
		return nil, errors.New("it is a folder")
	case err == nil && !old.Mode().IsRegular():
		return nil, errors.New("it is not a regular file, so it cannot be replaced")
	case err == nil:
		mode = 0o600 // until it takes the target's
	}
	// The nearest folder that exists is on the file system that the target will be on.
	folder := filepath.Dir(target)
	if missing := missingFolders(target); len(missing) > 0 {
		folder = filepath.Dir(missing[0])
	}
	f := &File{target: target, folder: folder, file: unnamed(folder, mode)}
	if f.file == nil {
		f.name = hiddenName(folder)
		if f.file, err = os.OpenFile(f.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return nil, fmt.Errorf("cannot make a file in %s: %w", folder, errors.Unwrap(err))
		}
	}
	if old != nil {
		keepOwner(f.file, old)
		// File systems without permissions may refuse.
		if err := f.file.Chmod(old.Mode().Perm()); err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrPermission) {
			f.Discard()
			return nil, err
		}
	}
	return f, nil
}

// resolve follows every symbolic link in an absolute path, whose last parts need not exist.
func resolve(path string, links int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	folder, err := resolve(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, filepath.Base(path))
	const maxLinks = 40
	switch next, _ := os.Readlink(path); {
	case next == "":
		return path, nil
	case links == maxLinks:
		return "", syscall.ELOOP
	case filepath.IsAbs(next):
		return resolve(filepath.Clean(next), links+1)
	default:
		return resolve(filepath.Join(folder, next), links+1)
	}
}

// missingFolders returns the folders of path that do not exist, outermost first.
func missingFolders(path string) (missing []string) {
	for folder := filepath.Dir(path); folder != path; path, folder = folder, filepath.Dir(folder) {
		if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	slices.Reverse(missing)
	return missing
}

func hiddenName(folder string) string { return filepath.Join(folder, ".weft-"+rand.Text()+".tmp") }

// Write adds to the staged file.
func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	if f.written += int64(n); f.written-f.writtenBack >= writeBackBytes {
		// Only whole units, so that no page is written to again on its way to the disk.
		end := f.written - f.written%writeBackBytes
		startWriteBack(f.file, f.writtenBack, end-f.writtenBack)
		f.writtenBack = end
	}
	if f.written-f.flushed >= flushBytes && f.flushing.TryLock() {
		f.flushed = f.written
		go func() {
			defer f.flushing.Unlock()
			f.flushErr = cmp.Or(f.flushErr, f.file.Sync())
		}()
	}
	return n, err
}

// Sync waits until the staged file is on the disk.
func (f *File) Sync() error {
	err := f.file.Sync()
	f.flushing.Lock()
	defer f.flushing.Unlock()
	return cmp.Or(f.flushErr, err)
}

// Park closes the file until its commit, so that thousands can be staged at once. It then has a hidden name, which a
// process that is killed leaves behind. Call Sync before it.
func (f *File) Park() error {
	if f.name == "" {
		name := hiddenName(f.folder)
		if err := link(f.file, name); err != nil {
			return err
		}
		f.name = name
	}
	return f.file.Close()
}

// Commit makes any missing folders, and replaces the target. If it fails, both are as they were.
// Call Sync before it and SyncFolders after it.
func (f *File) Commit() (err error) {
	var made []string
	defer func() {
		if err != nil {
			f.Discard()
			for _, folder := range slices.Backward(made) {
				_ = os.Remove(folder) // refused if somebody else has put a file there
			}
		}
	}()
	for _, folder := range missingFolders(f.target) {
		if err := os.Mkdir(folder, 0o777); err == nil {
			made = append(made, folder)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	f.made = len(made)
	if f.name == "" {
		// A link cannot replace a file, so an old target takes the detour of a hidden name.
		if err := link(f.file, f.target); !errors.Is(err, fs.ErrExist) {
			return err
		}
		if f.name, err = linkBeside(f.file, f.target); err != nil {
			return err
		}
	} else if err := f.file.Close(); err != nil && !errors.Is(err, fs.ErrClosed) { // Windows renames no open file
		return err
	}
	if err := os.Rename(f.name, f.target); err != nil {
		return err
	}
	f.name = ""
	return nil
}

// SyncFolders waits until the commit would survive a power cut.
func (f *File) SyncFolders() (err error) {
	folder := f.target
	for range f.made + 1 {
		folder = filepath.Dir(folder)
		err = cmp.Or(err, syncFolder(folder))
	}
	return err
}

// Discard removes whatever has not been committed.
func (f *File) Discard() {
	// A name from linkBeside is this file's only while it is open, and Windows removes no open file.
	if f.name != "" && os.Remove(f.name) != nil {
		f.file.Close()
		_ = os.Remove(f.name)
	}
	f.file.Close()
	f.name = ""
}
