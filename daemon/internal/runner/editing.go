package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/stage"
)

// ErrReadOnly refuses an edit, and any other use of a text that is not a saved workflow.
var ErrReadOnly = errors.New("this daemon is read-only; to edit workflows here, set readOnly = false in its config")

// File is a workflow's file as it is on disk, valid or not.
type File struct {
	Text    string `json:"text"`
	Version string `json:"version" doc:"Changes with the text. To save, give the version that was read, or an empty one for a new file."`
}

func newFile(text []byte) File { return File{string(text), fmt.Sprintf("%x", sha256.Sum256(text))} }

// ReadOnly reports whether editing is off.
func (r *Runner) ReadOnly() bool { return r.config.ReadOnly }

func (r *Runner) mayEdit(name string) error {
	if r.config.ReadOnly {
		return ErrReadOnly
	}
	return checkName(name)
}

func checkName(name string) error {
	if err := workflow.CheckName(name); err != nil {
		return store.Refuse(store.ErrInvalid, "%v", err)
	}
	return nil
}

// File reads a workflow's file.
func (r *Runner) File(name string) (File, error) {
	if err := checkName(name); err != nil {
		return File{}, err
	}
	switch text, err := workflow.Read(workflow.Path(r.config.Workflows, name)); {
	case errors.Is(err, fs.ErrNotExist):
		return File{}, store.Refuse(store.ErrNotFound, "there is no file %s.toml in the workflows folder", name)
	case err != nil:
		return File{}, store.Refuse(store.ErrInvalid, "%v", err)
	case len(text) > workflow.MaxFileBytes || !utf8.Valid(text):
		return File{}, store.Refuse(store.ErrInvalid, "%s.toml is too large or not UTF-8, so saving it from here would damage it", name)
	default:
		return newFile(text), nil
	}
}

// Remarks checks a text as if it were a workflow's file. A read-only daemon checks only the saved one, since a check reads
// the files and secrets that the text names.
func (r *Runner) Remarks(name, text string) ([]workflow.Remark, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	if r.config.ReadOnly {
		if saved, _ := r.File(name); saved.Text != text {
			return []workflow.Remark{}, nil
		}
	}
	options := r.loadOptions()
	options.Types = r.passes.spare(options.Types)
	return workflow.Remarks(workflow.Path(r.config.Workflows, name), tomledit.Plain(text), options), nil
}

// Save replaces a workflow's file in one step, unless it has changed since it was read. It returns once the daemon has
// taken the new text up.
func (r *Runner) Save(ctx context.Context, name string, file File) (File, error) {
	if err := r.mayEdit(name); err != nil {
		return File{}, err
	}
	if err := r.replace(name, file); errors.Is(err, store.ErrConflict) {
		return File{}, err
	} else if err != nil {
		return File{}, store.Refuse(store.ErrInvalid, "cannot save %s.toml: %v", name, err)
	}
	r.log.Info("saved over the API", "workflow", name)
	scanned := make(chan struct{})
	select {
	case r.rescans <- scanned:
		<-scanned
	case <-time.After(time.Minute): // the daemon is stopping, and the next one will read the file
	case <-ctx.Done():
	}
	return newFile([]byte(file.Text)), nil
}

func (r *Runner) replace(name string, file File) error {
	r.saving.Lock()
	defer r.saving.Unlock()
	path := workflow.Path(r.config.Workflows, name)
	if stat, err := os.Lstat(path); err == nil && stat.Mode()&fs.ModeSymlink != 0 {
		return errors.New("it is a symbolic link, which may lead out of the workflows folder; edit the file that it names")
	}
	staged, err := stage.Create(path)
	if err != nil {
		return err
	}
	defer staged.Discard()
	if _, err := staged.Write([]byte(file.Text)); err != nil {
		return err
	}
	if err := staged.Sync(); err != nil {
		return err
	}
	// Looking last leaves another editor the least time to slip in.
	switch current, err := r.File(name); {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return err
	case current.Version != file.Version && file.Version == "":
		return store.Refuse(store.ErrConflict, "there is a workflow named %q already", name)
	case current.Version != file.Version:
		return store.Refuse(store.ErrConflict, "%s.toml has changed on disk since it was read", name)
	}
	if err := staged.Commit(); err != nil {
		return err
	}
	return staged.SyncFolders()
}
