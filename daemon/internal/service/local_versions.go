package service

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

// Version is a text of a workflow. It runs in the workflow's place, and so on its data, state and secrets.
type Version struct {
	Text []byte
	// Code is the folder of its scripts, templates and queries, if they are not beside the workflow.
	Code string
	// CodeOf returns the like for the folder of a file that it calls, and where that file is read. It may be nil.
	CodeOf func(folder string) (string, error)
}

// Compare runs another version and then the workflow, on one reading of their sources and with every effect off.
// other is a file, or git:REVISION.
func (l Local) Compare(ctx context.Context, other string, q question.Changes) (none explain.Changes, err error) {
	var versions [2]Version
	if versions[1].Text, err = l.read(); err != nil {
		return none, err
	}
	if revision, isGit := strings.CutPrefix(other, "git:"); isGit {
		copies, err := os.MkdirTemp("", "weft-revision-")
		if err != nil {
			return none, err
		}
		defer os.RemoveAll(copies)
		versions[0].CodeOf = checkOuts(ctx, revision, copies)
		if versions[0].Code, err = versions[0].CodeOf(filepath.Dir(l.Path)); err != nil {
			return none, err
		}
		if versions[0].Text, err = workflow.Read(filepath.Join(versions[0].Code, filepath.Base(l.Path))); err != nil {
			return none, store.Refuse(store.ErrInvalid, "%s has no %s", other, l.Path)
		}
	} else if versions[0].Text, err = workflow.Read(other); err != nil {
		return none, store.Refuse(store.ErrInvalid, "cannot read the other version: %v", err)
	} else {
		versions[0].Code, _ = filepath.Abs(filepath.Dir(other)) // without it, the code beside the workflow serves
		versions[0].CodeOf = func(folder string) (string, error) {
			if relative, err := filepath.Rel(filepath.Dir(l.Path), folder); err == nil {
				return filepath.Join(versions[0].Code, relative), nil
			}
			return folder, nil
		}
	}
	var readings record.Readings
	defer readings.Close()
	runs := make([]*explain.Run, len(versions))
	for side, version := range versions {
		if runs[side], err = l.live(ctx, "", version, &readings); side == 0 && errors.Is(err, ErrMistakes) {
			return none, store.Refuse(store.ErrInvalid, "those mistakes are in %s", other)
		} else if err != nil {
			return none, err
		}
		defer runs[side].Close()
	}
	return q.Answer(runs)
}

// checkOuts gives each folder's copy, and makes it when it is first asked for.
func checkOuts(ctx context.Context, revision, into string) func(folder string) (string, error) {
	var mu sync.Mutex
	made := map[string]string{}
	return func(folder string) (_ string, err error) {
		mu.Lock()
		defer mu.Unlock()
		if made[folder] == "" {
			made[folder] = filepath.Join(into, strconv.Itoa(len(made)))
			err = checkOut(ctx, folder, revision, made[folder])
		}
		return made[folder], err
	}
}

// checkOut copies what a revision has in a folder, but for the files that are too large to be code.
func checkOut(ctx context.Context, folder, revision, into string) error {
	const largestCode = 4 << 20
	var complaint bytes.Buffer
	git := exec.CommandContext(ctx, "git", "archive", "--format=tar", "--end-of-options", revision)
	git.Dir, git.Stderr = folder, &complaint
	archive, err := git.StdoutPipe()
	if err == nil {
		err = git.Start()
	}
	if err != nil {
		return store.Refuse(store.ErrInvalid, "cannot run git: %v", err)
	}
	for files := tar.NewReader(archive); err == nil; {
		var file *tar.Header
		if file, err = files.Next(); err == nil && file.Typeflag == tar.TypeReg && file.Size <= largestCode && filepath.IsLocal(file.Name) {
			err = saveFile(filepath.Join(into, file.Name), files)
		}
	}
	_, _ = io.Copy(io.Discard, archive) // or git could not end
	if git.Wait() != nil {
		return store.Refuse(store.ErrInvalid, "git cannot give the revision %q: %s", revision, strings.TrimSpace(complaint.String()))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func saveFile(path string, from io.Reader) error {
	content, err := io.ReadAll(from)
	return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
}
