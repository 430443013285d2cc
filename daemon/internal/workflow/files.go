package workflow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/charset"
)

// TestSuffix ends the name of a file that holds a workflow's tests.
const TestSuffix = ".test.toml"

// Name returns the name of the workflow in a file.
func Name(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// NameIn returns the name of a file in a workflows folder, such as finance/close, or "" if it is not in there.
func NameIn(folder, path string) string {
	root, err := filepath.Abs(folder)
	file, otherErr := filepath.Abs(path)
	if folder == "" || err != nil || otherErr != nil {
		return ""
	}
	relative, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(strings.TrimSuffix(relative, filepath.Ext(relative)))
}

// CheckName returns why a new workflow cannot have a name, if it cannot. The rules hold on every system that weft runs on.
func CheckName(name string) error {
	unfit := func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(`\:*?"<>|`, r) }
	file := name + ".toml"
	parts := strings.Split(file, "/")
	if len(file) > 200 || strings.ContainsFunc(name, unfit) || strings.HasSuffix(file, TestSuffix) || !filepath.IsLocal(file) ||
		slices.ContainsFunc(parts, func(part string) bool { return part == "" || isPassedOver(part) }) {
		return fmt.Errorf(`%.60q cannot name a workflow; use a short name with none of \:*?"<>|, that does not end in .test, `+
			`and in which no part starts with a dot or is the folder %s`, name, envFolder)
	}
	return nil
}

// Path returns the file of the workflow that has a name.
func Path(folder, name string) string { return filepath.Join(folder, filepath.FromSlash(name)+".toml") }

// IgnoreFile marks a subfolder that holds no workflows.
const IgnoreFile = ".weftignore"

func isPassedOver(name string) bool {
	return strings.HasPrefix(name, ".") || name == envFolder || name == "node_modules"
}

// Files returns the paths of the workflows in a folder in name order, and then those in its subfolders. It leaves out
// tests and hidden files, such as an editor's, and follows no link to a folder.
func Files(folder string) ([]string, error) { return filesIn(folder, false) }

func filesIn(folder string, isSubfolder bool) (paths []string, _ error) {
	if _, err := os.Lstat(filepath.Join(folder, IgnoreFile)); err == nil && isSubfolder {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if isSubfolder && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return nil, nil // it holds another program's data
	}
	var nested []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case isPassedOver(name):
		case entry.IsDir():
			found, failure := filesIn(filepath.Join(folder, name), true)
			nested, err = append(nested, found...), errors.Join(err, failure)
		case filepath.Ext(name) == ".toml" && !strings.HasSuffix(name, TestSuffix):
			if path := filepath.Join(folder, name); !isSubfolder || !isOtherTOML(path) {
				paths = append(paths, path)
			}
		}
	}
	return append(paths, nested...), err
}

// isOtherTOML tells data, or another program's settings, from a workflow that may have any mistake.
func isOtherTOML(path string) bool {
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return true
	}
	text, err := Read(path)
	return err == nil && len(text) > 0 && !bytes.Contains(charset.Text(text), []byte("node"))
}

// folders returns the file's folder, and those above it as far as the workflows folder or, if that is not known, the
// top of its project.
func (l *loader) folders() []string {
	isTop := func(dir string) bool {
		if l.options.Root != "" {
			return isSameFile(dir, l.options.Root)
		}
		return slices.ContainsFunc([]string{"config.toml", ".git"}, func(mark string) bool {
			_, err := os.Lstat(filepath.Join(dir, mark))
			return err == nil
		})
	}
	folders := []string{l.dir}
	for dir := l.dir; filepath.Dir(dir) != dir && !isTop(dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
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
