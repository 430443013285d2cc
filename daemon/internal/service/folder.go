package service

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/stage"
	"github.com/weft/weft/sdk"
)

// MostUploadBytes is the size of the largest file that may be uploaded.
const MostUploadBytes = 256 << 20

const mostFolderEntries = 1000

// FolderEntry is a file or a folder beside a workflow.
type FolderEntry struct {
	Name     string `json:"name"`
	IsFolder bool   `json:"isFolder,omitempty"`
	Bytes    int64  `json:"bytes"`
}

// beside returns the place of a path in a workflow's folder. Only one who may edit the workflow may look there, as only
// they could have a node read the same.
func (s Service) beside(name, path string) (string, error) {
	if err := s.mayEdit(name); err != nil {
		return "", err
	}
	at := filepath.Dir(s.path(name))
	if path = filepath.Clean(filepath.FromSlash(path)); path == "." {
		return at, nil
	} else if !filepath.IsLocal(path) {
		return "", store.Refuse(store.ErrInvalid, "%q is not in the workflow's folder", path)
	}
	for part := range strings.SplitSeq(path, string(filepath.Separator)) {
		at = filepath.Join(at, part)
		if stat, err := os.Lstat(at); strings.HasPrefix(part, ".") || (err == nil && stat.Mode()&fs.ModeSymlink != 0) {
			return "", store.Refuse(store.ErrInvalid, "%q is hidden or a symbolic link, so it is not opened from here", part)
		}
	}
	return at, nil
}

func isWorkflowFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// Folder lists the first entries whose names hold a text, in a folder at or under a workflow's own. It leaves out workflows.
func (s Service) Folder(name, path, holding string) ([]FolderEntry, error) {
	folder, err := s.beside(name, path)
	if err != nil {
		return nil, err
	}
	all, err := os.ReadDir(folder)
	if err != nil {
		return nil, store.Refuse(store.ErrNotFound, "cannot list %q: %v", path, errors.Unwrap(err))
	}
	entries := []FolderEntry{}
	for _, entry := range all {
		own := entry.Name()
		if strings.HasPrefix(own, ".") || isWorkflowFile(own) || !strings.Contains(strings.ToLower(own), strings.ToLower(holding)) {
			continue
		}
		if stat, err := entry.Info(); err == nil {
			entries = append(entries, FolderEntry{own, entry.IsDir(), stat.Size()})
		}
		if len(entries) == mostFolderEntries {
			break
		}
	}
	return entries, nil
}

// Upload puts a whole file in a workflow's folder, or nothing.
func (s Service) Upload(ctx context.Context, name, path string, content io.Reader, mayReplace bool) error {
	target, err := s.beside(name, path)
	if err != nil {
		return err
	}
	if isWorkflowFile(target) {
		return store.Refuse(store.ErrInvalid, "a .toml file would be taken for a workflow; create one, and paste its text there")
	}
	return s.write(ctx, name, target, path, content, func() error {
		if _, err := os.Lstat(target); err == nil && !mayReplace {
			return store.Refuse(store.ErrConflict, "there is a file %s already", path)
		}
		return nil
	})
}

func (s Service) scriptPath(name, path string) (string, error) {
	target, err := s.beside(name, path)
	if err == nil && !slices.Contains([]string{".js", ".mjs", ".ts", ".mts"}, filepath.Ext(target)) {
		err = store.Refuse(store.ErrInvalid, "%q is no .js or .ts file", path)
	}
	return target, err
}

// Script reads a script's file from a workflow's folder.
func (s Service) Script(name, path string) (File, error) {
	target, err := s.scriptPath(name, path)
	if err != nil {
		return File{}, err
	}
	return readFile(target, path)
}

// SaveScript is [Service.Save] for a script's file.
func (s Service) SaveScript(ctx context.Context, name, path string, file File) (File, error) {
	target, err := s.scriptPath(name, path)
	if err != nil {
		return File{}, err
	}
	err = s.write(ctx, name, target, path, strings.NewReader(file.Text), func() error { return checkVersion(target, path, file.Version) })
	return newFile([]byte(file.Text)), err
}

func (s Service) write(ctx context.Context, name, target, shown string, content io.Reader, isAllowed func() error) error {
	if err := s.commit(target, shown, content, isAllowed); err != nil {
		return err
	}
	s.checks.forget()
	s.log.Info("wrote a file over the API", "file", target, "by", s.actor.Name)
	return s.record(ctx, nil, store.Activity{Action: "save", Workflow: name, Detail: shown})
}

// commit replaces a file in one step, if that is allowed once its content is ready.
func (s Service) commit(target, shown string, content io.Reader, isAllowed func() error) error {
	err := s.stageAndCommit(target, content, isAllowed)
	if err == nil || errors.Is(err, store.ErrConflict) {
		return err
	}
	return store.Refuse(store.ErrInvalid, "cannot save %s: %v", shown, err)
}

func (s Service) stageAndCommit(target string, content io.Reader, isAllowed func() error) error {
	staged, err := stage.Create(target)
	if err != nil {
		return err
	}
	defer staged.Discard()
	if size, err := io.Copy(staged, io.LimitReader(content, MostUploadBytes+1)); err != nil {
		return err
	} else if size > MostUploadBytes {
		return errors.New("it is larger than " + sdk.ByteSize(MostUploadBytes).String())
	}
	if err := staged.Sync(); err != nil {
		return err
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	// Looking last leaves another editor the least time to slip in.
	if err := isAllowed(); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return err
	}
	return staged.SyncFolders()
}
