package casefile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const mostDiffLines = 60

// checkNodes fails the test on any failure that it does not expect, other than those which only follow from one that it does.
func (r *run) checkNodes(w *workflow.Workflow, report *engine.Report) {
	for _, node := range report.Nodes {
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
		case r.isInsideExpectedFailure(w, cause):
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
		if node, err := findNode(w, id); err != nil {
			r.fault("%v", err)
		} else if !slices.Contains(w.Nodes, node) {
			r.fault("node %q is run for each row, so only its rows can be checked; name the node that calls it", id)
		}
	}
}

func (r *run) isInsideExpectedFailure(w *workflow.Workflow, id string) bool {
	return slices.ContainsFunc(w.Nodes, func(n *workflow.Node) bool { return r.Fails[n.ID] != "" && slices.Contains(n.Inner, id) })
}

// checkExceptions wants as many as were raised, each a part of "level: message". A report has only the first few messages.
func (r *run) checkExceptions(node string, wanted []string, raised *engine.ExceptionReport) {
	var got []string
	for _, sample := range raised.First {
		got = append(got, sample.Level+": "+sample.Message)
	}
	unmet, count := slices.Clone(wanted), int(raised.Error+raised.Warning+raised.Info)
	for _, text := range got {
		if at := slices.IndexFunc(unmet, func(part string) bool { return strings.Contains(text, part) }); at >= 0 {
			unmet = slices.Delete(unmet, at, at+1)
		}
	}
	if count != len(wanted) || len(unmet) != count-len(got) {
		r.fault("node %q should raise %q, but raised %d: %q", node, wanted, count, got)
	}
}

func (r *run) checkRows(w *workflow.Workflow, rows *explain.Run, target string) error {
	// Its row set is always empty, so a check of that could never fail.
	if node, err := findNode(w, target); err == nil && node.Spec.Role == sdk.Sink && r.Given[target] == nil && !node.Native.Info.HasRows && len(node.DataWires()) > 1 {
		return fmt.Errorf("the node has several tables and no rows of its own; check each, as in expect.%q", target+"."+node.Wires[node.DataWires()[0]].Handle)
	}
	batch, err := rows.Table(target)
	if err != nil {
		return err
	}
	expected, file, err := r.expected(target)
	if err != nil {
		return err
	}
	reader := csv.NewReader(strings.NewReader(charset.Text(expected)))
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	got, want := render(cellsOf(batch)), render(records)
	switch {
	case got == want && err == nil:
		return nil
	case r.update:
		r.updated = true
		return r.rewrite(target, file, got)
	case err != nil:
		return err
	}
	lines := strings.SplitAfter(string(diff.Diff("expected", []byte(want), "got", []byte(got))), "\n")[1:]
	if len(lines) > mostDiffLines {
		lines = append(lines[:mostDiffLines], "…")
	}
	return fmt.Errorf("the rows differ\n%s", strings.TrimSpace(strings.Join(lines, "")))
}

func (r *run) expected(target string) (text, file string, _ error) {
	if inline, ok := r.Expect[target].(string); ok {
		return inline, "", nil
	}
	settings, _ := r.Expect[target].(map[string]any)
	if file, _ = settings["file"].(string); file == "" || len(settings) > 1 {
		return "", "", errors.New(`it must be CSV, or { file = "…" }; put NODE.PORT or NODE.SHEET in quotes`)
	}
	content, err := os.ReadFile(r.file.resolve(file))
	if r.update && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(content), file, err
}

func (r *run) rewrite(target, file, rows string) error {
	if file != "" {
		return replaceFile(r.file.resolve(file), rows)
	}
	edited, err := tomledit.Set(r.file.text, []string{"test", strconv.Itoa(r.position), "expect", target}, tomledit.TextValue(rows))
	if err != nil {
		return err
	}
	r.file.text = edited
	return replaceFile(r.file.Path, edited)
}

func cellsOf(batch *table.Batch) [][]string {
	records := [][]string{batch.Schema().Names()}
	for row := range batch.Len() {
		record := make([]string, len(batch.Schema()))
		for i, cells := range batch.Columns() {
			if record[i] = cells.Value(row).String(); cells.Value(row).Type() == table.Decimal {
				record[i] = cells.Decimal(row).String()
			}
		}
		records = append(records, record)
	}
	return records
}

// render gives one spelling to CSV that reads the same.
func render(records [][]string) string {
	var text strings.Builder
	out := csv.NewWriter(&text)
	for _, record := range records {
		if out.Flush(); len(record) == 1 && record[0] == "" {
			text.WriteString("\"\"\n") // an empty line would be passed over
		} else if len(record) > 0 {
			_ = out.Write(record) // it goes to memory
		}
	}
	out.Flush()
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}
