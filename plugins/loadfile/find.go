package loadfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// find returns the file at path, or else the files that it matches as a glob, in name order. There is at least one.
func find(ctx context.Context, info sdk.Info, path string) ([]*file, error) {
	switch stat, err := os.Stat(info.Path(path)); {
	case err == nil && stat.IsDir():
		return nil, pathFailure("io", "%s is a folder; to load the files in it, use a glob such as %q", path, filepath.Join(path, "*.csv"))
	case err == nil && !stat.Mode().IsRegular():
		return nil, pathFailure("io", "%s is not a regular file, so it cannot be read twice; save its content to a file", path)
	case err == nil:
		return []*file{{path: info.Path(path), shown: path, name: filepath.Base(path)}}, nil
	case glob.IsPattern(path):
	case glob.IsAbsent(err):
		return nil, pathFailure("fileNotFound", "there is no file %s (looked for %s)%s", path, info.Path(path), nearest(info.Path(path)))
	default:
		return nil, readFailure(path, err)
	}
	found, err := glob.Find(ctx, info.Dir, path)
	if errors.Is(err, glob.ErrBadPattern) {
		return nil, pathFailure("fileNotFound", "there is no file %s, and it is no valid glob; write a literal [ as [[]", path)
	} else if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, readFailure(onPath.Path, err)
	} else if err != nil {
		return nil, err
	}
	if len(found.OtherCase) > 0 {
		return nil, pathFailure("badInput", "%s", glob.OtherCaseMessage(path, found.OtherCase[0]))
	}
	if len(found.Names) == 0 {
		return nil, pathFailure("fileNotFound", "no file matches %s (looked in %s)", path, found.Folder)
	}
	var files []*file
	for _, name := range found.Names {
		files = append(files, &file{path: filepath.Join(found.Folder, name), shown: filepath.Join(found.Root, name), name: strings.ToValidUTF8(name, "\uFFFD")})
	}
	return files, nil
}

// nearest suggests a file beside a missing one, if there is a likely one.
func nearest(missing string) string {
	entries, _ := os.ReadDir(filepath.Dir(missing))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if name, ok := suggest.Nearest(filepath.Base(missing), names); ok && name != filepath.Base(missing) {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}
