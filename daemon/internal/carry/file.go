package carry

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/weft/weft/internal/stage"
)

// Folder is where "weft run" keeps its files, beside the workflow.
const Folder = ".weft-state"

const (
	fileFormat = 1
	extension  = ".state"
)

// File is what "weft run" carries over for one workflow, one environment and one set of given parameters.
type File struct {
	Over
	path string
	lock *flock.Flock
}

// FileOf names the file, and reads nothing.
func FileOf(workflowPath, env string, params map[string]string) *File {
	if len(params) == 0 {
		params = nil
	}
	given, _ := json.Marshal(params) // in the order of their names
	return &File{path: filepath.Join(folderOf(workflowPath, env), fmt.Sprintf("%.8x%s", sha256.Sum256(given), extension))}
}

func folderOf(workflowPath, env string) string {
	return filepath.Join(filepath.Dir(workflowPath), Folder, strings.TrimSuffix(filepath.Base(workflowPath)+"@"+env, "@"))
}

// FilesOf names those that there are, for any parameters.
func FilesOf(workflowPath, env string) (files []*File, _ error) {
	entries, err := os.ReadDir(folderOf(workflowPath, env))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			files = append(files, &File{path: filepath.Join(folderOf(workflowPath, env), entry.Name())})
		}
	}
	if isAbsent(err) {
		return nil, nil
	}
	return files, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

type stored struct {
	Format int `json:"format"`
	*Over
}

// Read needs no lock, since the file is only ever replaced whole.
func (f *File) Read() error {
	f.Over = Over{}
	text, err := os.ReadFile(f.path)
	if isAbsent(err) {
		return nil
	}
	content := stored{Over: &f.Over}
	if err == nil {
		err = json.Unmarshal(text, &content)
	}
	switch {
	case content.Format > fileFormat:
		return fmt.Errorf("%s has format %d, and this weft knows only up to %d; use the newer weft that wrote it", f.path, content.Format, fileFormat)
	case err != nil:
		return fmt.Errorf("cannot read the workflow's state in %s (%w); restore it, or start afresh with weft reset", f.path, err)
	}
	return nil
}

// Lock keeps other processes from changing the file until [File.Unlock]. If one has it, Lock calls waiting and waits.
// It fails if the file could not be written.
func (f *File) Lock(ctx context.Context, waiting func()) error {
	folder := filepath.Dir(f.path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	ignore := filepath.Join(filepath.Dir(folder), ".gitignore")
	if _, err := os.Stat(ignore); err != nil {
		_ = os.WriteFile(ignore, []byte("*\n"), 0o644) // a courtesy
	}
	lock := flock.New(strings.TrimSuffix(f.path, extension)+".lock", flock.SetPermissions(0o644))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if err != nil {
		return err
	}
	f.lock = lock
	trial, err := stage.Create(f.path)
	if err == nil {
		trial.Discard()
	}
	return err
}

// Unlock may be called without the lock.
func (f *File) Unlock() {
	if f.lock != nil {
		_ = f.lock.Unlock() // the end of the process would do it too
	}
}

// Write replaces the file whole, and returns once it is on disk.
func (f *File) Write() error {
	staged, err := stage.Create(f.path)
	if err != nil {
		return err
	}
	defer staged.Discard()
	if err := json.NewEncoder(staged).Encode(stored{fileFormat, &f.Over}); err != nil {
		return err
	}
	if err := staged.Sync(); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return err
	}
	return staged.SyncFolders()
}
