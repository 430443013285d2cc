package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/authoring/edit"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

// Copy saves a text as a new workflow, which starts paused: until it is edited, it would write over the original's output.
func (s Service) Copy(ctx context.Context, name, text string) (File, error) {
	if err := s.mayEdit(name); err != nil {
		return File{}, err
	}
	if err := s.checkFree(name); err != nil {
		return File{}, err
	}
	if err := s.store.Reserve(ctx, name, time.Now()); err != nil {
		return File{}, err
	}
	return s.Save(ctx, name, File{Text: text})
}

// disinherit keeps a new workflow from going on at the cursors of one that was deleted. It starts paused, since it may
// be the old one after all, which would then repeat its rows.
func (s Service) disinherit(ctx context.Context, name string) error {
	latest, err := s.store.Activity(ctx, store.ActivityFilter{Workflow: name, Limit: 1})
	if err != nil || len(latest) == 0 || latest[0].Action != "delete" {
		return err
	}
	return s.store.Reserve(ctx, name, time.Now())
}

func (s Service) checkFree(name string) error {
	if _, err := os.Lstat(s.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return store.Refuse(store.ErrConflict, "there is a workflow named %q already", name)
	}
	return nil
}

// Delete removes a workflow's file. Its history and state stay, as they do when the file is removed by other means.
func (s Service) Delete(ctx context.Context, name string) error {
	if err := s.mayEdit(name); err != nil {
		return err
	}
	if _, err := s.File(name); errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := s.store.RemoveIdle(ctx, name, time.Now()); err != nil {
		return err
	}
	defer s.rescan(ctx) // which brings it back if the file is still there
	if err := os.Remove(s.path(name)); err != nil {
		return store.Refuse(store.ErrInvalid, "cannot delete %s.toml: %v", name, err)
	}
	s.log.Info("deleted over the API", "workflow", name, "by", s.actor.Name)
	// A scan may have taken it up again in between.
	return s.record(ctx, s.store.Remove(ctx, name, time.Now()), store.Activity{Action: "delete", Workflow: name})
}

// Rename gives a workflow another name in its folder. Its history, state and tests go with it, and the workflows whose
// alert or trigger names it are rewritten.
func (s Service) Rename(ctx context.Context, name, to string) error {
	if err := cmp.Or(s.mayEdit(name), checkName(to)); err != nil {
		return err
	}
	if filepath.Dir(s.path(name)) != filepath.Dir(s.path(to)) {
		return store.Refuse(store.ErrInvalid, "in another folder its paths would lead to other files; keep it in the one that it is in")
	}
	others, err := s.store.Workflows(ctx)
	if err != nil {
		return err
	}
	for _, other := range others {
		if slices.Contains(other.Calls, name) {
			return store.Refuse(store.ErrConflict, "workflow %q calls this file; copy it, change the callers, and then delete it", other.Name)
		}
	}
	if s.config.Alert == name {
		return store.Refuse(store.ErrConflict, "the daemon's config names it as its alert; copy it, change the config, and then delete it")
	}
	ctx = context.WithoutCancel(ctx) // it must not stop half way
	defer s.rescan(ctx)
	if err := s.record(ctx, s.move(ctx, name, to), store.Activity{Action: "rename", Workflow: to, Detail: "from " + name}); err != nil {
		return err
	}
	s.log.Info("renamed over the API", "workflow", name, "to", to, "by", s.actor.Name)
	var failures []error
	for _, other := range others {
		if other.Alert == name || slices.ContainsFunc(other.Triggers.After, func(l workflow.Leader) bool { return l.Workflow == name }) {
			failures = append(failures, s.followRename(other.Name, name, to))
		}
	}
	if err := errors.Join(failures...); err != nil {
		return store.Refuse(store.ErrInvalid, "it was renamed, but a workflow that names it could not be changed: %v", err)
	}
	return nil
}

// move changes the store first. If the daemon dies in between, the file is left paused, and its state under the new name.
func (s Service) move(ctx context.Context, name, to string) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	if _, err := s.File(name); errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := s.checkFree(to); err != nil {
		return err
	}
	if err := s.store.Rename(ctx, name, to, time.Now()); err != nil {
		return err
	}
	if err := os.Rename(s.path(name), s.path(to)); err != nil {
		return store.Refuse(store.ErrInvalid, "cannot rename %s.toml: %v", name, errors.Join(err, s.store.Rename(ctx, to, name, time.Now())))
	}
	tests := func(name string) string { return strings.TrimSuffix(s.path(name), ".toml") + workflow.TestSuffix }
	if _, err := os.Lstat(tests(to)); errors.Is(err, fs.ErrNotExist) {
		_ = os.Rename(tests(name), tests(to)) // most have none
	}
	return s.store.Remove(ctx, name, time.Now())
}

func (s Service) followRename(other, name, to string) error {
	file, err := s.File(other)
	if err != nil {
		return err
	}
	// A file may name it from its own folder, or from any above, unless a nearer workflow answers to that name.
	var nearer []string
	for folder := other; folder != ""; nearer = append(nearer, folder) {
		folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		old, isUnder := strings.CutPrefix(name, folder)
		if !isUnder || slices.ContainsFunc(nearer, func(near string) bool { return s.checkFree(near+old) != nil }) {
			continue
		}
		if file.Text, err = edit.FollowRename(file.Text, old, strings.TrimPrefix(to, folder)); err != nil {
			return fmt.Errorf("%s.toml: %w", other, err)
		}
	}
	return s.replace(other, file)
}
