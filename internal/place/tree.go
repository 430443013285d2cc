package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/suggest"
)

// findInTree is [Place.List] for a place with folders. shown turns a path in the tree into the workflow's.
func findInTree(ctx context.Context, tree glob.Tree, dir, pattern string, shown func(string) string) (listing Listing, _ error) {
	whole := pattern
	if !filepath.IsAbs(pattern) {
		whole = filepath.Join(dir, pattern)
	}
	switch stat, err := tree.Stat(whole); {
	case err == nil && stat.IsDir():
		return listing, pathFailure("io", "%s is a folder; to load the files in it, use a glob such as %q", shown(pattern), shown(filepath.Join(pattern, "*.csv")))
	case err == nil && !stat.Mode().IsRegular():
		return listing, pathFailure("io", "%s is not a regular file, so it cannot be read twice; save its content to a file", shown(pattern))
	case err == nil:
		return Listing{Files: []*File{{Path: shown(pattern), Name: filepath.Base(pattern), Size: stat.Size(), Modified: stat.ModTime()}}}, nil
	case glob.IsPattern(pattern):
	case glob.IsAbsent(err):
		return Listing{Hint: fmt.Sprintf(" (looked for %s)%s", whole, nearest(tree, whole))}, nil
	default:
		return listing, readFailure(shown(pattern), err)
	}
	found, err := glob.Find(ctx, tree, dir, pattern)
	describe := func(names []string) (files []*File) {
		for _, name := range names {
			stat, statErr := tree.Stat(filepath.Join(found.Folder, name))
			if statErr != nil {
				err = cmp.Or(err, statErr)
				continue
			}
			files = append(files, &File{Path: shown(filepath.Join(found.Root, name)), Name: name, Size: stat.Size(), Modified: stat.ModTime()})
		}
		return files
	}
	listing = Listing{describe(found.Names), describe(found.OtherCase), fmt.Sprintf(" (looked in %s)", found.Folder)}
	if errors.Is(err, glob.ErrBadPattern) {
		return listing, pathFailure(CodeNotFound, "there is no file %s, and it is no valid glob; write a literal [ as [[]", shown(pattern))
	} else if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return listing, readFailure(onPath.Path, err)
	} else if err != nil && ctx.Err() == nil {
		return listing, readFailure(shown(pattern), err)
	}
	return listing, err
}

// nearest suggests a file beside a missing one, if there is a likely one.
func nearest(tree glob.Tree, missing string) string {
	entries, _ := tree.ReadDir(filepath.Dir(missing))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if name, ok := suggest.Nearest(filepath.Base(missing), names); ok && name != filepath.Base(missing) {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

func readFailure(shown string, err error) error {
	code := "io"
	if errors.Is(err, fs.ErrNotExist) {
		code = CodeNotFound
	}
	return pathFailure(code, "cannot read %s: %v", shown, withoutPath(err))
}

// writeFailure keeps nil.
func writeFailure(shown string, err error) error {
	if err == nil {
		return nil
	}
	return pathFailure("io", "cannot write %s: %v", shown, withoutPath(err))
}

func withoutPath(err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return onPath.Err
	} else if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		return onLink.Err
	}
	return err
}
