package record

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// abandonedAfter is how long an unfinished recording may lie untouched before its run is taken to have been killed.
const abandonedAfter = 24 * time.Hour

var isRunID = regexp.MustCompile(`^[a-z0-9]+$`).MatchString

type kept struct {
	path    string
	bytes   int64
	touched time.Time
	whole   bool
}

// Prune deletes the recordings made before a time, and then the oldest until they fit in a number of bytes. The newest
// is spared that, however large. Nothing else in the folder is touched.
func Prune(folder string, before time.Time, mostBytes int64) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var recordings []kept
	for _, entry := range entries {
		k := measure(filepath.Join(folder, entry.Name()))
		if strings.HasPrefix(entry.Name(), partialPrefix) && time.Since(k.touched) > abandonedAfter {
			err = errors.Join(err, os.RemoveAll(k.path))
		} else if k.whole && isRunID(entry.Name()) {
			recordings = append(recordings, k)
		}
	}
	slices.SortFunc(recordings, func(a, b kept) int { return b.touched.Compare(a.touched) })
	var held int64
	for i, k := range recordings {
		if held += k.bytes; k.touched.Before(before) || (held > mostBytes && i > 0) {
			err = errors.Join(err, os.RemoveAll(k.path))
		}
	}
	return err
}

// measure passes over what it cannot read, as another daemon may be deleting it.
func measure(path string) kept {
	k, foreign := kept{path: path, touched: time.Now()}, false
	if stat, err := os.Stat(path); err == nil {
		k.touched = stat.ModTime()
	}
	files, _ := os.ReadDir(path)
	for _, file := range files {
		stat, err := file.Info()
		if err != nil {
			continue
		}
		if k.bytes += stat.Size(); stat.ModTime().After(k.touched) {
			k.touched = stat.ModTime()
		}
		k.whole, foreign = k.whole || file.Name() == manifestFile, foreign || (file.Name() != manifestFile && filepath.Ext(file.Name()) != ".frames")
	}
	k.whole = k.whole && !foreign
	return k
}
