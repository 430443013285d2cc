package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/authoring/edit"
	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/stage"
	"github.com/weft/weft/sdk"
)

// File is a workflow's file as it is on disk, valid or not.
type File struct {
	Text    string `json:"text"`
	Version string `json:"version" doc:"Changes with the text. To save, give the version that was read, or an empty one for a new file."`
}

func newFile(text []byte) File { return File{string(text), fmt.Sprintf("%x", sha256.Sum256(text))} }

// Catalog is what a workflow may be made of.
type Catalog struct {
	Types     []sdk.Spec      `json:"types"`
	Functions []formula.Entry `json:"functions"`
	ReadOnly  bool            `json:"readOnly"`
}

// Catalog returns every node type, those of plugins too, and the formula functions.
func (s Service) Catalog() Catalog {
	found := Catalog{Functions: formula.Entries(), ReadOnly: s.config.ReadOnly}
	for _, typ := range s.types() {
		found.Types = append(found.Types, typ.Spec)
	}
	return found
}

func (s Service) mayEdit(name string) error {
	if s.config.ReadOnly {
		return ErrReadOnly
	}
	return cmp.Or(s.Require(access.Editor, name), checkName(name))
}

func checkName(name string) error {
	if err := workflow.CheckName(name); err != nil {
		return invalid(err)
	}
	return nil
}

// File reads a workflow's file.
func (s Service) File(name string) (File, error) {
	if err := checkName(name); err != nil {
		return File{}, err
	}
	switch text, err := workflow.Read(s.path(name)); {
	case errors.Is(err, fs.ErrNotExist):
		return File{}, store.Refuse(store.ErrNotFound, "there is no file %s.toml in the workflows folder", name)
	case err != nil:
		return File{}, invalid(err)
	case len(text) > workflow.MaxFileBytes || !utf8.Valid(text):
		return File{}, store.Refuse(store.ErrInvalid, "%s.toml is too large or not UTF-8, so saving it from here would damage it", name)
	default:
		return newFile(text), nil
	}
}

// Draft makes edits to a text and checks the result, and saves nothing.
func (s Service) Draft(name, text string, edits []edit.Edit) (edited edit.Draft, _ []workflow.Remark, err error) {
	if err := s.mayEdit(name); err != nil && len(edits) > 0 {
		return edited, nil, err
	}
	if edited, err = edit.Apply(text, s.types(), edits); err != nil {
		return edited, nil, invalid(err)
	}
	remarks, err := s.remarks(name, edited.Text)
	return edited, remarks, err
}

// remarks checks a text as if it were a workflow's file. For one who may not edit it checks only the saved one, since a check reads
// the files and secrets that the text names.
func (s Service) remarks(name, text string) ([]workflow.Remark, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	if s.mayEdit(name) != nil {
		if saved, _ := s.File(name); saved.Text != text {
			return []workflow.Remark{}, nil
		}
	}
	options := s.loadOptions(name, s.checks.wrap(s.types()))
	return workflow.Remarks(s.path(name), tomledit.Plain(text), options), nil
}

// Save replaces a workflow's file in one step, unless it has changed since it was read. It returns once the daemon has
// taken the new text up.
func (s Service) Save(ctx context.Context, name string, file File) (File, error) {
	if err := s.mayEdit(name); err != nil {
		return File{}, err
	}
	if err := s.replace(name, file); errors.Is(err, store.ErrConflict) {
		return File{}, err
	} else if err != nil {
		return File{}, store.Refuse(store.ErrInvalid, "cannot save %s.toml: %v", name, err)
	}
	s.log.Info("saved over the API", "workflow", name, "by", s.actor.Name)
	defer s.rescan(ctx)
	return newFile([]byte(file.Text)), s.record(ctx, nil, store.Activity{Action: "save", Workflow: name})
}

func (s Service) replace(name string, file File) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	path := s.path(name)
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
	switch current, err := s.File(name); {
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
