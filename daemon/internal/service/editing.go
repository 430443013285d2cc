package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/authoring/edit"
	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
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

// mayTry lets one who may not edit check or preview only the saved text, since either reads the files and secrets that
// the text names.
func (s Service) mayTry(name, text string) error {
	if refusal := s.mayEdit(name); refusal != nil {
		if saved, err := s.File(name); err != nil || tomledit.Plain(saved.Text) != tomledit.Plain(text) {
			return refusal
		}
	}
	return checkName(name)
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
	return readFile(s.path(name), name+".toml")
}

func readFile(path, shown string) (File, error) {
	switch text, err := workflow.Read(path); {
	case errors.Is(err, fs.ErrNotExist):
		return File{}, store.Refuse(store.ErrNotFound, "there is no file %s in the workflows folder", shown)
	case err != nil:
		return File{}, invalid(err)
	case len(text) > workflow.MaxFileBytes || !utf8.Valid(text):
		return File{}, store.Refuse(store.ErrInvalid, "%s is too large or not UTF-8, so saving it from here would damage it", shown)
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

// remarks checks a text as if it were a workflow's file.
func (s Service) remarks(name, text string) ([]workflow.Remark, error) {
	if err := s.mayTry(name, text); errors.Is(err, ErrReadOnly) || errors.Is(err, ErrForbidden) {
		return []workflow.Remark{}, nil
	} else if err != nil {
		return nil, err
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
	if file.Version == "" && s.checkFree(name) == nil {
		if err := s.disinherit(ctx, name); err != nil {
			return File{}, err
		}
	}
	if err := s.replace(name, file); err != nil {
		return File{}, err
	}
	s.log.Info("saved over the API", "workflow", name, "by", s.actor.Name)
	defer s.rescan(ctx)
	return newFile([]byte(file.Text)), s.record(ctx, nil, store.Activity{Action: "save", Workflow: name})
}

func (s Service) replace(name string, file File) error {
	path, shown := s.path(name), name+".toml"
	if stat, err := os.Lstat(path); err == nil && stat.Mode()&fs.ModeSymlink != 0 {
		return store.Refuse(store.ErrInvalid, "%s is a symbolic link, which may lead out of the workflows folder; edit the file that it names", shown)
	}
	return s.commit(path, shown, strings.NewReader(file.Text), func() error { return checkVersion(path, shown, file.Version) })
}

func checkVersion(path, shown, version string) error {
	switch current, err := readFile(path, shown); {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return err
	case current.Version != version && version == "":
		return store.Refuse(store.ErrConflict, "there is a file %s already", shown)
	case current.Version != version:
		return store.Refuse(store.ErrConflict, "%s has changed on disk since it was read", shown)
	}
	return nil
}
