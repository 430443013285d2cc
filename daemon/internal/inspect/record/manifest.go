// Package record records a run, so that questions about its cells can be answered afterwards.
//
// A recording is a folder. It holds what each plugin gave, sources among them, and a manifest of the graph. What the
// built-in nodes gave is not kept, since it follows from those.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
)

const (
	format       = 2
	manifestFile = "manifest.json"
)

// Recording is a run's manifest. Neither it nor its tables hold a secret.
type Recording struct {
	Format        int             `json:"format"`
	ID            string          `json:"id"`
	Workflow      string          `json:"workflow"`
	ScheduledAt   time.Time       `json:"scheduledAt"`
	Zone          string          `json:"zone"`
	StartedAt     time.Time       `json:"startedAt"`
	LastSuccessAt time.Time       `json:"lastSuccessAt"`
	Params        json.RawMessage `json:"params"`             // tagged
	Nodes         []*Node         `json:"nodes"`              // each after those that feed it
	Redacted      bool            `json:"redacted,omitempty"` // a secret was replaced somewhere

	folder string
	// A preview has these in place of a folder, so that it leaves no rows behind however its process ends.
	nameless map[string]*scratch.File
}

// Node is one node of the run.
type Node struct {
	ID         string                  `json:"id"`
	Status     string                  `json:"status"`
	Failure    string                  `json:"failure,omitempty"`
	Code       string                  `json:"code,omitempty"`
	RowsOut    int64                   `json:"rowsOut"`
	Wires      []Wire                  `json:"wires,omitempty"`
	RowWires   []int                   `json:"rowWires,omitempty"`
	Operations []*Operation            `json:"operations"`
	Exceptions *engine.ExceptionReport `json:"exceptions,omitempty"` // that it raised
	Controls   map[string]Table        `json:"controls,omitempty"`   // those control ports that are wired, and those of a preview's last node
	// A node of a called workflow has that one's file and parameters, and what its id has before the one in that file.
	File   string          `json:"file,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Prefix string          `json:"prefix,omitempty"`
}

// Wire is a wire into a node.
type Wire struct {
	From   string `json:"from"`
	Port   string `json:"port"`
	Handle string `json:"handle"`
}

// Operation is one step of a node.
type Operation struct {
	Type       string          `json:"type"`
	Role       sdk.Role        `json:"role"`
	RowsHandle string          `json:"rowsHandle,omitempty"`
	Line       int             `json:"line"`
	Lines      []int           `json:"lines,omitempty"`    // in the file, of each line of its formula
	Settings   json.RawMessage `json:"settings,omitempty"` // only of the types that can be seen through
	// Tables are by port, and nil for a built-in type. Their origins count the rows of the operation's row set, from 1.
	Tables    map[string]Table `json:"tables"`
	Citations []Citation       `json:"citations,omitempty"`
	Targets   []sdk.Target     `json:"targets,omitempty"`
	HasEffect bool             `json:"hasEffect,omitempty"` // it asked for a permit
	// Written is nil in format 1, and so are these two, which a script gives.
	Written     []workflow.Written `json:"written,omitempty"`
	ReadColumns []string           `json:"readColumns,omitempty"`
	ReadTables  []string           `json:"readTables,omitempty"`
}

// Citation is an [sdk.Citation].
type Citation struct {
	Row    int64  `json:"row"`
	Source string `json:"source"`
	Unit   string `json:"unit"`
	Number int64  `json:"number"`
}

// Table is a file of frames.
type Table struct {
	File    string   `json:"file"`
	Columns []Column `json:"columns"`
}

// Column is a column's name and type.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// ErrNotRecorded means that a run left no recording, or that it has been pruned.
var ErrNotRecorded = errors.New("no recording")

// Open finds a run's recording in the first of the folders that has it.
func Open(id string, folders ...string) (*Recording, error) {
	for _, folder := range folders {
		r := &Recording{folder: filepath.Join(folder, id)}
		text, err := os.ReadFile(filepath.Join(r.folder, manifestFile))
		if errors.Is(err, fs.ErrNotExist) || !isRunID(id) {
			continue
		}
		var head struct{ Format int }
		if err == nil && json.Unmarshal(text, &head) == nil && head.Format > format {
			return nil, fmt.Errorf("the recording of run %s has format %d, and this weft knows only up to %d; use the newer weft that wrote it", id, head.Format, format)
		}
		if err == nil {
			err = json.Unmarshal(text, r)
		}
		if err == nil && r.Format < format {
			err = r.upgrade()
		}
		if err != nil {
			return nil, fmt.Errorf("the recording of run %s cannot be read: %w", id, err)
		}
		return r, nil
	}
	return nil, fmt.Errorf("there is %w of run %q; its workflow needs audit = true, and old recordings are pruned", ErrNotRecorded, id)
}

func (r *Recording) upgrade() (err error) {
	for _, node := range r.Nodes {
		for _, op := range node.Operations {
			if op.Settings == nil {
				continue
			}
			if op.Settings, err = ops.Upgrade(r.Format, op.Type, op.Settings); err != nil {
				return err
			}
		}
	}
	return nil
}
