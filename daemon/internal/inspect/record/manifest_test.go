package record

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/sdk/table"
)

func put(t *testing.T, folder, name, content string, age time.Duration) {
	path, at := filepath.Join(folder, name), time.Now().Add(-age)
	for _, err := range []error{
		os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, at, at), os.Chtimes(filepath.Dir(path), at, at),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestPruningGoesByAgeAndSizeAndTouchesOnlyRecordings(t *testing.T) {
	folder, day := t.TempDir(), 24*time.Hour
	for name, age := range map[string]time.Duration{
		"a/manifest.json": day, "b/manifest.json": 2 * day, "c/manifest.json": 3 * day, "d/manifest.json": 9 * day,
		".partial-live/1.frames": time.Hour, ".partial-dead/1.frames": 2 * day, "mine/manifest.json": 9 * day, "mine/notes.txt": 9 * day,
	} {
		put(t, folder, name, "0123456789", age)
	}
	for _, step := range []struct {
		bytes int64
		left  string
	}{{100, ".partial-live a b c mine"}, {25, ".partial-live a b mine"}, {1, ".partial-live a mine"}} {
		err := Prune(folder, time.Now().Add(-7*day), step.bytes)
		left, _ := filepath.Glob(filepath.Join(folder, "*"))
		if got := strings.ReplaceAll(strings.Join(left, " "), folder+string(filepath.Separator), ""); err != nil || got != step.left {
			t.Error(step, got, err)
		}
	}
}

func TestWhatCannotBeRead(t *testing.T) {
	folder := t.TempDir()
	put(t, folder, "newer/manifest.json", `{"format": 99, "nodes": 1}`, 0)
	put(t, folder, "cut/manifest.json", `{"format": 1}`, 0)
	put(t, folder, "cut/1.frames", "", 0)
	for id, want := range map[string]string{"newer": "has format 99", "none": "no recording", "../" + filepath.Base(folder) + "/cut": "no recording"} {
		if _, err := Open(id, folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Error(id, err)
		}
	}
	cut, err := Open("cut", folder)
	if err == nil {
		err = cut.Read(Table{File: "1.frames"}, func(rows table.Reader) error { return table.Each(rows, func(*table.Batch) error { return nil }) })
	}
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Error(err)
	}
}
