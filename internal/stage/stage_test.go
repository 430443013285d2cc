//go:build unix

package stage

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree lists what is under a folder, with each file's content.
func tree(t *testing.T, dir string) string {
	var entries []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(dir, path))
			path += "=" + string(content)
		}
		entries = append(entries, path)
		return err
	}))
	return strings.Join(entries[1:], " ")
}

func TestStaging(t *testing.T) {
	for name, unnamed := range map[string]func(string, fs.FileMode) *os.File{
		"unnamed": createUnnamed, "named": func(string, fs.FileMode) *os.File { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			stage := func(target string) *File {
				f, err := create(filepath.Join(dir, target), unnamed)
				must(t, err)
				_, err = f.Write([]byte("new"))
				must(t, err)
				must(t, f.Sync())
				return f
			}
			expect := func(want string) {
				t.Helper()
				if got := tree(t, dir); got != want {
					t.Fatalf("the folder holds %s, want %s", got, want)
				}
			}
			must(t, os.WriteFile(filepath.Join(dir, "old"), []byte("old"), 0o600))
			must(t, os.Chmod(filepath.Join(dir, "old"), 0o664))
			must(t, os.Symlink("old", filepath.Join(dir, "link")))
			must(t, os.Symlink("c/new", filepath.Join(dir, "dangling")))
			targets := []string{"link", "dangling", "a/b/new"}
			for _, target := range targets {
				f := stage(target)
				if f.name == "" {
					expect("dangling link old=old")
				} else if name == "unnamed" && runtime.GOOS == "linux" {
					t.Log("this file system has no unnamed files")
				}
				f.Discard()
				expect("dangling link old=old")
			}
			for _, target := range targets {
				f := stage(target)
				must(t, f.Commit())
				must(t, f.SyncFolders())
				f.Discard()
			}
			const committed = "a a/b a/b/new=new c c/new=new dangling link old=new"
			expect(committed)
			if stat, _ := os.Stat(filepath.Join(dir, "old")); stat.Mode().Perm() != 0o664 {
				t.Fatalf("the replaced file has the mode %v", stat.Mode())
			}

			// The folders can be made, but no file can have this name.
			f := stage("x/y/new")
			f.target += strings.Repeat("n", 300)
			if f.Commit() == nil {
				t.Fatal("the commit succeeded")
			}
			expect(committed)

			for _, target := range []string{"a", "old/below"} {
				if _, err := create(filepath.Join(dir, target), unnamed); err == nil {
					t.Errorf("%s was staged", target)
				}
			}
		})
	}
}
