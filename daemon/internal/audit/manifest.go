// Package audit records a run, so that questions about its cells can be answered afterwards.
//
// A recording is a folder. It holds what each plugin gave, sources among them, and a manifest of the graph. What the
// built-in nodes gave is not kept, since it follows from those.
package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	format       = 1
	manifestFile = "manifest.json"
)

// Recording is a run's manifest. It holds no secret.
type Recording struct {
	Format        int             `json:"format"`
	ID            string          `json:"id"`
	Workflow      string          `json:"workflow"`
	ScheduledAt   time.Time       `json:"scheduledAt"`
	Zone          string          `json:"zone"`
	StartedAt     time.Time       `json:"startedAt"`
	LastSuccessAt time.Time       `json:"lastSuccessAt"`
	Params        json.RawMessage `json:"params"` // tagged
	Nodes         []*Node         `json:"nodes"`  // each after those that feed it

	folder string
}

// Node is one node of the run.
type Node struct {
	ID         string           `json:"id"`
	Status     string           `json:"status"`
	Failure    string           `json:"failure,omitempty"`
	RowsOut    int64            `json:"rowsOut"`
	Wires      []Wire           `json:"wires,omitempty"`
	RowWires   []int            `json:"rowWires,omitempty"`
	Operations []*Operation     `json:"operations"`
	Controls   map[string]Table `json:"controls,omitempty"` // those control ports that are wired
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
		if err != nil {
			return nil, fmt.Errorf("the recording of run %s cannot be read: %w", id, err)
		}
		return r, nil
	}
	return nil, fmt.Errorf("there is %w of run %q; its workflow needs audit = true, and old recordings are pruned", ErrNotRecorded, id)
}

// Bytes returns the size of a table's file.
func (r *Recording) Bytes(t Table) int64 {
	stat, err := os.Stat(filepath.Join(r.folder, t.File))
	if err != nil || t.File == "" {
		return 0
	}
	return stat.Size()
}

// Read returns a table whole. That of a port which was never announced has no columns.
func (r *Recording) Read(t Table) (_ *table.Batch, err error) {
	schema := make(table.Schema, len(t.Columns))
	for i, column := range t.Columns {
		schema[i].Name = column.Name
		if schema[i].Type, err = table.ParseType(column.Type); err != nil {
			return nil, err
		}
	}
	if t.File == "" {
		return table.Concat(schema), nil
	}
	file, err := os.OpenInRoot(r.folder, t.File)
	if err != nil {
		return nil, fmt.Errorf("the recording of run %s is damaged: %w", r.ID, err)
	}
	defer file.Close()
	var batches []*table.Batch
	for frames := bufio.NewReader(file); ; {
		batch, err := arrowio.Read(frames, schema)
		if errors.Is(err, io.EOF) {
			return table.Concat(schema, batches...), nil
		} else if err != nil {
			return nil, fmt.Errorf("the recording of run %s is damaged: %s: %w", r.ID, t.File, err)
		}
		batches = append(batches, batch)
	}
}
