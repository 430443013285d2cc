// Package casefile runs the tests that are kept beside a workflow, in NAME.test.toml.
package casefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/internal/stage"
)

// File is the tests of one workflow.
type File struct {
	Path  string `toml:"-"`
	Tests []Test `toml:"test"`

	text string
}

// Test is one run, and what it must give.
type Test struct {
	Name    string         `toml:"name"`
	At      any            `toml:"at"`
	Params  map[string]any `toml:"params"`
	Trigger string         `toml:"trigger"`
	// These two hold CSV, or a table that has a file.
	Given      map[string]any      `toml:"given"`
	Expect     map[string]any      `toml:"expect"`
	Exceptions map[string][]string `toml:"exceptions"`
	Fails      map[string]string   `toml:"fails"`
	Skipped    []string            `toml:"skipped"`
}

// Result is how a test went.
type Result struct {
	File, Name string
	Duration   time.Duration
	Faults     []string // none if it passed
	Updated    bool
}

// Read parses a file of tests.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text = charset.Text(text)
	f := &File{Path: path, text: string(text)}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, column := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d:%d: there is no key %q; a [[test]] has name, at, params, trigger, given, expect, exceptions, fails and skipped",
			path, line, column, strings.Join(unknown.Errors[0].Key(), "."))
	} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := malformed.Position()
		return nil, fmt.Errorf("%s:%d:%d: %s", path, line, column, strings.TrimPrefix(malformed.Error(), "toml: "))
	} else if err == nil && len(f.Tests) == 0 {
		err = fmt.Errorf("%s has no [[test]]", path)
	}
	return f, err
}

func (f *File) workflowPath() string {
	return strings.TrimSuffix(f.Path, workflow.TestSuffix) + ".toml"
}
func (f *File) resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(f.Path), name)
}

// Run runs one of the file's tests with every effect off. With update, rows that differ become the expected ones.
func (f *File) Run(ctx context.Context, position int, options workflow.Options, update bool) Result {
	started := time.Now()
	r := &run{Test: f.Tests[position], file: f, position: position, update: update}
	if err := r.try(ctx, options); err != nil {
		r.faults = append(r.faults, err.Error())
	}
	name := r.Name
	if name == "" {
		name = fmt.Sprint("test ", position+1)
	}
	return Result{f.Path, name, time.Since(started), r.faults, r.updated}
}

func replaceFile(path, content string) error {
	staged, err := stage.Create(path)
	if err != nil {
		return err
	}
	defer staged.Discard()
	if _, err := io.WriteString(staged, content); err != nil {
		return err
	}
	if err := staged.Sync(); err != nil {
		return err
	}
	return staged.Commit()
}
