package glob

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Found is the regular files that a pattern matches.
type Found struct {
	Root      string   // the start of the pattern that is a folder as it is written
	Folder    string   // where that is
	Names     []string // from there, with slashes, in order
	OtherCase []string // likewise, those that would match but for the case of letters outside brackets
}

// Tree is files in folders, such as a server's. Stat follows links.
type Tree interface {
	Stat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

type disk struct{}

func (disk) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Disk is this machine's tree.
var Disk Tree = disk{}

// Find starts a relative pattern from folder. Unlike filepath.Glob it reports a folder that cannot be read, beside what
// it found elsewhere. A malformed pattern is [ErrBadPattern].
func Find(ctx context.Context, tree Tree, folder, pattern string) (Found, error) {
	w := &walker{ctx: ctx, tree: tree, Found: Found{Root: filepath.Clean(pattern)}}
	var steps []string
	for w.Root != filepath.Dir(w.Root) {
		w.Root, steps = filepath.Dir(w.Root), append([]string{filepath.Base(w.Root)}, steps...)
		w.Folder = w.Root
		if !filepath.IsAbs(w.Root) {
			w.Folder = filepath.Join(folder, w.Root)
		}
		if _, err := tree.Stat(w.Folder); err == nil {
			break
		}
	}
	w.walk(".", stepsOf(steps), true)
	slices.Sort(w.Names)
	slices.Sort(w.OtherCase)
	w.Names = slices.Compact(w.Names)
	w.OtherCase = slices.DeleteFunc(slices.Compact(w.OtherCase), func(name string) bool {
		_, matched := slices.BinarySearch(w.Names, name)
		return matched || !IsPattern(pattern)
	})
	return w.Found, cmp.Or(w.err, ctx.Err())
}

// IsAbsent reports whether an error says that there is nothing at a path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

type walker struct {
	Found
	ctx  context.Context
	tree Tree
	err  error // the first
}

// walk takes the steps that are left. exact says that those so far matched in their letter case too.
func (w *walker) walk(at string, steps []string, exact bool) {
	switch stat, err := w.tree.Stat(filepath.Join(w.Folder, at)); {
	case IsAbsent(err), w.ctx.Err() != nil:
	case err != nil:
		w.fail(err, exact)
	case len(steps) == 0 && stat.Mode().IsRegular() && exact:
		w.Names = append(w.Names, filepath.ToSlash(at))
	case len(steps) == 0 && stat.Mode().IsRegular():
		w.OtherCase = append(w.OtherCase, filepath.ToSlash(at))
	case len(steps) > 0 && stat.IsDir():
		w.list(at, steps, exact)
	}
}

func (w *walker) fail(err error, counts bool) {
	if counts {
		w.err = cmp.Or(w.err, err)
	}
}

func (w *walker) list(at string, steps []string, exact bool) {
	step, loose := steps[0], inAnyCase(steps[0])
	if step == anyFolders {
		w.walk(at, steps[1:], exact)
	}
	entries, err := w.tree.ReadDir(filepath.Join(w.Folder, at))
	if err != nil && !IsPattern(step) {
		w.walk(filepath.Join(at, step), steps[1:], exact) // a folder that cannot be listed may still be entered
		return
	}
	w.fail(err, exact)
	for _, entry := range entries {
		fits, err := matchStep(step, entry.Name())
		switch next := filepath.Join(at, entry.Name()); {
		case !IsPattern(step) && step == entry.Name():
			w.walk(next, steps[1:], exact)
		case hides(step, entry.Name()):
		case step == anyFolders:
			// Links to folders are not followed here, since they may form a loop.
			if entry.IsDir() {
				w.walk(next, steps, exact)
			}
		case err != nil:
			w.fail(err, IsPattern(step))
		case fits:
			w.walk(next, steps[1:], exact)
		default:
			if nearly, _ := matchStep(loose, entry.Name()); nearly {
				w.walk(next, steps[1:], false)
			}
		}
	}
}
