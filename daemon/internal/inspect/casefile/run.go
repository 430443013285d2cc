package casefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
)

type run struct {
	Test
	file            *File
	position        int
	update, updated bool
	faults          []string
}

func (r *run) fault(format string, args ...any) {
	r.faults = append(r.faults, fmt.Sprintf(format, args...))
}

func (r *run) try(ctx context.Context, options workflow.Options) error {
	if len(r.Expect)+len(r.Exceptions)+len(r.Fails)+len(r.Skipped) == 0 {
		return errors.New("it checks nothing; give it expect, exceptions, fails or skipped")
	}
	w, err := r.load(options)
	if err != nil {
		return err
	}
	fixtures, err := os.MkdirTemp("", "weft-fixtures-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fixtures)
	for _, id := range slices.Sorted(maps.Keys(r.Given)) {
		if _, err := findNode(w, anyRow(w, id)); err != nil {
			return fmt.Errorf("given.%s: %w", id, err)
		}
	}
	recording, report, err := record.Preview(ctx, w, r.substitute(options.Types, fixtures), engine.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = recording.Remove() }() // it is in the temporary folder
	rows, err := explain.New(ctx, recording, 0)
	if err != nil {
		return err
	}
	defer rows.Close()
	r.checkNodes(w, report)
	for _, target := range slices.Sorted(maps.Keys(r.Expect)) {
		if err := r.checkRows(w, rows, target); err != nil {
			r.fault("expect.%s: %v", target, err)
		}
	}
	return nil
}

func (r *run) load(options workflow.Options) (_ *workflow.Workflow, err error) {
	options.RunID, options.Secrets.Pretend = "test", true
	switch at := r.At.(type) {
	case nil:
	case time.Time:
		options.ScheduledAt = at
	case interface {
		AsTime(*time.Location) time.Time
	}:
		options.ScheduledAt, options.InScheduleZone = at.AsTime(time.UTC), true
	default:
		return nil, errors.New("at must be a date or a timestamp, without quotes")
	}
	if r.At != nil {
		options.StartedAt = time.Time{}
	}
	if options.Params, err = r.params(); err != nil {
		return nil, err
	}
	if options.TriggerRows, err = workflow.TriggerRows([]byte(r.Trigger)); err != nil {
		return nil, fmt.Errorf("trigger: %w", err)
	}
	text, err := workflow.Read(r.file.workflowPath())
	if err != nil {
		return nil, err
	}
	w, findings := workflow.Load(r.file.workflowPath(), text, options)
	if w == nil {
		return nil, errors.New(findings.String())
	}
	return w, nil
}

// findNode also finds one that is run for each row, by its id without the row's number.
func findNode(w *workflow.Workflow, id string) (*workflow.Node, error) {
	var ids []string
	for nodes := slices.Clone(w.Nodes); len(nodes) > 0; nodes = nodes[1:] {
		if nodes[0].PerRow != nil {
			nodes = append(nodes, nodes[0].PerRow.Sample.Nodes...)
		}
		if ids = append(ids, cmp.Or(nodes[0].AnyRow, nodes[0].ID)); ids[len(ids)-1] == id {
			return nodes[0], nil
		}
	}
	return nil, fmt.Errorf("there is no node %q; %s", id, suggest.Hint(id, "the nodes", ids))
}

var rowNumber = regexp.MustCompile(`/\d+/`)

// anyRow takes the numbers of rows out of an id, unless they are part of a node's own.
func anyRow(w *workflow.Workflow, id string) string {
	if _, err := findNode(w, id); err == nil {
		return id
	}
	return rowNumber.ReplaceAllString(id, "/")
}
