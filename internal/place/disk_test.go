package place

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func onDisk(t *testing.T, name, text string) *diskFile {
	return &diskFile{path: filepath.Join(folder(t, map[string]string{name: text}), name), file: &File{Path: name}}
}

func TestAFileThatShrinksDoesNotEndClean(t *testing.T) {
	f := onDisk(t, "a.csv", "v\n1\n2\n")
	text, err := f.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	if err := os.Truncate(f.path, 4); err != nil {
		t.Fatal(err)
	}
	_, whileReading := io.ReadAll(text)
	_, whenReopened := f.Open()
	for _, err := range []error{whileReading, whenReopened} {
		if err == nil || !strings.Contains(err.Error(), "a.csv changed while it was being read") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAGlobFailsRatherThanLeaveAFileOutForItsLetterCase(t *testing.T) {
	here := disk{folder(t, map[string]string{"jan.csv": "", "FEB.CSV": "", "notes.txt": ""})}
	if _, err := Find(t.Context(), here, "*.csv"); err == nil || !strings.Contains(err.Error(), `*.csv leaves out "FEB.CSV" only for its letter case`) {
		t.Error(err)
	}
	for pattern, want := range map[string]int{"*.[cC][sS][vV]": 2, "*.[c]sv": 1} {
		if files, err := Find(t.Context(), here, pattern); err != nil || len(files) != want {
			t.Error(pattern, files, err)
		}
	}
}
