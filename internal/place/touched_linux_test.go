package place

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// readAcross reads a file's first row, lets something happen to it, and reads the rest.
func readAcross(t *testing.T, happen func(path string, first os.FileInfo) error) (rest string, _ error) {
	f := onDisk(t, "a.jsonl", "1\n1\n")
	text, err := f.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	if _, err := io.ReadFull(text, make([]byte, 2)); err != nil {
		t.Fatal(err)
	}
	if err := happen(f.path, f.first); err != nil {
		t.Fatal(err)
	}
	read, err := io.ReadAll(text)
	return string(read), err
}

func TestARewriteThatKeepsSizeAndTimeDoesNotEndClean(t *testing.T) {
	_, err := readAcross(t, func(path string, first os.FileInfo) error {
		for { // until the file system's coarse clock has ticked
			err := errors.Join(os.WriteFile(path, []byte("2\n2\n"), 0o600), os.Chtimes(path, time.Time{}, first.ModTime()))
			if now, _ := os.Stat(path); err != nil || now.Sys().(*syscall.Stat_t).Ctim != first.Sys().(*syscall.Stat_t).Ctim {
				return err
			}
		}
	})
	if err == nil || !strings.Contains(err.Error(), "a.jsonl changed while it was being read") {
		t.Errorf("got %v", err)
	}
}

func TestAnOpenFileIsReadWholeThoughAnotherTakesItsName(t *testing.T) {
	rest, err := readAcross(t, func(path string, _ os.FileInfo) error {
		return errors.Join(os.WriteFile(path+".new", []byte("2\n2\n"), 0o600), os.Rename(path+".new", path))
	})
	if rest != "1\n" || err != nil {
		t.Errorf("got %q, %v", rest, err)
	}
}
