package glob_test

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/glob"
)

func TestNamesAloneMatchAsFilesDo(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "odd [name]")
	files := strings.Fields(".c.csv .old/e.csv a.csv b.txt in/b.csv in/deep/c.csv in/~$b.csv {x,y}1.log x1.log")
	for _, name := range files {
		if err := os.MkdirAll(filepath.Join(folder, path.Dir(name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*.csv": "a.csv", "[!a].*": "b.txt", ".*.csv": ".c.csv", "in/*": "in/b.csv", "in/~*": "in/~$b.csv", "*/*/?.csv": "in/deep/c.csv",
		"**/*.csv": "a.csv in/b.csv in/deep/c.csv", "in/**": "in/b.csv in/deep/c.csv", "**/**/c.csv": "in/deep/c.csv", "a.csv/**": "", "out/*": "",
		"{x,y}*": "{x,y}1.log",
	} {
		found, err := glob.Find(t.Context(), glob.Disk, folder, pattern)
		for i, name := range found.Names {
			found.Names[i] = path.Join(filepath.ToSlash(found.Root), name)
		}
		matched := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !glob.Matches(pattern, name) })
		if err != nil || strings.Join(found.Names, " ") != want || strings.Join(matched, " ") != want {
			t.Errorf("%s found %v and matched %v: %v", pattern, found.Names, matched, err)
		}
	}
}

func TestNamesThatDifferOnlyInLetterCaseAreSetApart(t *testing.T) {
	folder := t.TempDir()
	files := strings.Fields("a/sales.csv b/Sales.csv b/ÉTÉ.CSV Old/notes.txt")
	for _, name := range files {
		if err := errors.Join(os.MkdirAll(filepath.Join(folder, path.Dir(name)), 0o700), os.WriteFile(filepath.Join(folder, name), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"*/sales.csv": "b/Sales.csv", "**/*.csv": "b/ÉTÉ.CSV", "*/été.*": "b/ÉTÉ.CSV", "o*/*.txt": "Old/notes.txt",
		"o*/*.csv": "", "*/[s]ales.csv": "", "*/[A-Z]*.[c]sv": "", "*/[sS]ales.csv": "",
	} {
		found, err := glob.Find(t.Context(), glob.Disk, folder, pattern)
		byName := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return glob.Matches(pattern, name) || !glob.MatchesInAnyCase(pattern, name) })
		if err != nil || strings.Join(found.OtherCase, " ") != want || strings.Join(byName, " ") != want {
			t.Errorf("%s set apart %v, and by name %v: %v", pattern, found.OtherCase, byName, err)
		}
	}
}
