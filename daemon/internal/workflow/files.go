package workflow

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// TestSuffix ends the name of a file that holds a workflow's tests.
const TestSuffix = ".test.toml"

// Name returns the name of the workflow in a file.
func Name(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// CheckName returns why a new workflow cannot have a name, if it cannot. The rules hold on every system that weft runs on.
func CheckName(name string) error {
	unfit := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|`, r) }
	if file := name + ".toml"; len(file) > 200 || strings.ContainsFunc(name, unfit) || file[0] == '.' || strings.HasSuffix(file, TestSuffix) || !filepath.IsLocal(file) {
		return fmt.Errorf(`%.60q cannot name a workflow; use a short name with none of /\:*?"<>|, that neither starts with a dot nor ends in .test`, name)
	}
	return nil
}

// Path returns the file of the workflow that has a name.
func Path(folder, name string) string { return filepath.Join(folder, name+".toml") }

// Files returns the paths of the workflows in a folder, in name order. It leaves out tests and hidden files, such as an
// editor's, and does not look into other folders, which hold data.
func Files(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".toml" && !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, TestSuffix) && !entry.IsDir() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths, err
}

// Read returns a workflow file's text, or enough of one that is too large for [Load] to say so.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 2*MaxFileBytes))
}
