package casefile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/weft/weft/daemon/internal/audit"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/explain"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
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
	for i, id := range slices.Sorted(maps.Keys(r.Given)) {
		if err := r.substitute(w, id, options.Types, filepath.Join(fixtures, fmt.Sprint("given-", i+1, ".csv"))); err != nil {
			return fmt.Errorf("given.%s: %w", id, err)
		}
	}
	recording, report, err := audit.Preview(ctx, w, engine.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = recording.Remove() }() // it is in the temporary folder
	rows, err := explain.New(ctx, recording)
	if err != nil {
		return err
	}
	r.checkNodes(report)
	for _, target := range slices.Sorted(maps.Keys(r.Expect)) {
		if err := r.checkRows(rows, target); err != nil {
			r.fault("expect.%s: %v", target, err)
		}
	}
	return nil
}

func (r *run) load(options workflow.Options) (_ *workflow.Workflow, err error) {
	options.RunID, options.Secrets.Pretend, options.Params = "test", true, map[string]string{}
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
		options.StartedAt = options.ScheduledAt
	}
	for name, value := range r.Params {
		options.Params[name] = paramText(value)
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

func paramText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case toml.LocalDate, toml.LocalDateTime:
		return fmt.Sprint(value)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	text, _ := json.Marshal(value) // one that JSON lacks is empty, and is refused as that
	return string(text)
}

// substitute puts a load-file in place of a node's native operation. Its merge and its operations still run.
func (r *run) substitute(w *workflow.Workflow, id string, types []sdk.NodeType, scratch string) error {
	at := slices.IndexFunc(w.Nodes, func(n *workflow.Node) bool { return n.ID == id })
	if at < 0 {
		_, err := w.UpTo(id)
		return err
	}
	node := w.Nodes[at]
	op := node.Operations[slices.IndexFunc(node.Operations, func(op *workflow.Operation) bool { return op.Spec.Type == node.Spec.Type })]
	settings, err := r.fixture(r.Given[id], op, scratch)
	if err != nil {
		return err
	}
	loader := types[slices.IndexFunc(types, func(t sdk.NodeType) bool { return t.Spec.Type == "load-file" })]
	op.Spec, op.New = loader.Spec, func() (sdk.Node, error) { return loader.New(settings) }
	_, err = op.New()
	return err
}

// fixture returns the settings that load it. A file is read as the load-file that it stands in for would read its own.
func (r *run) fixture(given any, op *workflow.Operation, scratch string) ([]byte, error) {
	var own map[string]any
	if op.Spec.Type == "load-file" {
		_ = json.Unmarshal(op.Settings, &own) // the loader wrote them
	}
	settings, _ := given.(map[string]any)
	if csv, ok := given.(string); ok {
		settings = map[string]any{"csv": csv}
	}
	csv, isInline := settings["csv"].(string)
	file, isFile := settings["file"].(string)
	if isInline == isFile {
		return nil, errors.New("it must be CSV, or a table with either csv or file")
	}
	settings = maps.Clone(settings)
	for key, value := range own {
		if settings[key] == nil && key != "s3" && (isFile || key == "types" || key == "nulls" || key == "fileColumn") {
			settings[key] = value
		}
	}
	delete(settings, "csv")
	delete(settings, "file")
	if settings["path"] = file; isInline {
		if settings["path"] = scratch; os.WriteFile(scratch, []byte(csv), 0o600) != nil {
			return nil, fmt.Errorf("cannot write %s", scratch)
		}
	}
	return json.Marshal(settings)
}

// checkNodes fails the test on any failure that it does not expect, other than those which only follow from one that it does.
func (r *run) checkNodes(report *engine.Report) {
	var ids []string
	for _, node := range report.Nodes {
		ids = append(ids, node.ID)
		code, expected := r.Fails[node.ID]
		var cause string
		if node.Error != nil {
			cause = node.Error.Cause
		}
		_, causeFails := r.Fails[cause]
		switch {
		case node.Error == nil && expected:
			r.fault("node %q should fail with the code %s, but %s", node.ID, code, node.Status)
		case node.Error == nil || node.Error.Code == code:
		case expected:
			r.fault("node %q should fail with the code %s, but it was %s: %s", node.ID, code, node.Error.Code, node.Error.Message)
		case cause == node.ID || (!causeFails && len(r.Exceptions[cause]) == 0 && len(r.faults) == 0):
			r.fault("node %q failed with the code %s: %s", node.ID, node.Error.Code, node.Error.Message)
		}
		if slices.Contains(r.Skipped, node.ID) && node.Status != engine.Skipped {
			r.fault("node %q should be skipped, but %s", node.ID, node.Status)
		}
		if wanted, given := r.Exceptions[node.ID]; given {
			r.checkExceptions(node.ID, wanted, cmp.Or(node.Exceptions, &engine.ExceptionReport{}))
		}
	}
	for _, id := range slices.Concat(r.Skipped, slices.Sorted(maps.Keys(r.Fails)), slices.Sorted(maps.Keys(r.Exceptions))) {
		if !slices.Contains(ids, id) {
			r.fault("there is no node %q; %s", id, suggest.Hint(id, "the nodes", ids))
		}
	}
}
