package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// params reads the test's parameters from its text, since decoding them makes a float of each decimal.
func (r *run) params() (map[string]string, error) {
	document, err := tomledit.Parse(r.file.text)
	written, _ := document.Get("test", strconv.Itoa(r.position), "params")
	params := map[string]string{}
	for _, param := range written.Members {
		params[param.Key], _ = workflow.ParamText([]byte(asJSON(param.Value)))
	}
	return params, err
}

// asJSON keeps a number's digits, and makes a text of a date or a time.
func asJSON(value tomledit.Value) string {
	quote := func(text string) string { return string(table.TextValue(text).AppendJSON(nil)) }
	members := make([]string, len(value.Members))
	for i, member := range value.Members {
		if members[i] = asJSON(member.Value); value.Kind == tomledit.Table {
			members[i] = quote(member.Key) + ":" + members[i]
		}
	}
	switch value.Kind {
	case tomledit.List:
		return "[" + strings.Join(members, ",") + "]"
	case tomledit.Table:
		return "{" + strings.Join(members, ",") + "}"
	case tomledit.Literal:
		if whole, err := strconv.ParseInt(value.Text, 0, 64); err == nil {
			return strconv.FormatInt(whole, 10)
		} else if plain := strings.TrimPrefix(strings.ReplaceAll(value.Text, "_", ""), "+"); json.Valid([]byte(plain)) {
			return plain
		}
	}
	return quote(value.Text)
}

// substitute has the first type that reads files stand in for a node's native operation. Its merge and its operations still run.
// What is given for one row's node outranks what is given for that of every row.
func (r *run) substitute(types []sdk.NodeType, fixtures string) record.Substitute {
	var files atomic.Int32
	return func(w *workflow.Workflow) (map[*workflow.Operation]plan.StandIn, error) {
		standIns := map[*workflow.Operation]plan.StandIn{}
		for _, node := range slices.Clone(w.Nodes) {
			id := node.ID
			if r.Given[id] == nil {
				id = node.AnyRow
			}
			if r.Given[id] == nil {
				continue
			}
			loader := types[slices.IndexFunc(types, func(t sdk.NodeType) bool { return t.Spec.ReadsFiles })]
			scratch := filepath.Join(fixtures, fmt.Sprint("given-", files.Add(1), ".csv"))
			settings, err := r.fixture(r.Given[id], node, node.Spec.Type == loader.Spec.Type, scratch)
			if err == nil {
				_, err = loader.New(settings)
			}
			if err != nil {
				return nil, fmt.Errorf("given.%s: %w", id, err)
			}
			w.Isolate(node)
			standIns[node.Native] = plan.StandIn{Type: loader, Settings: settings}
		}
		return standIns, nil
	}
}

// fixture returns the settings that load it. A file is read as the load-file that it stands in for would read its own.
func (r *run) fixture(given any, node *workflow.Node, loadsFile bool, scratch string) ([]byte, error) {
	var own map[string]any
	_ = json.Unmarshal(node.Native.Settings, &own) // the loader wrote them
	isOfZone := func(key string) bool { return key == "timezone" || key == "repeatedTime" }
	// What is expected of the real table, such as its age, need not hold for a test's.
	maps.DeleteFunc(own, func(key string, _ any) bool {
		return key == "expect" || key == "afterSuccess" || (!loadsFile && !isOfZone(key))
	})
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
		if settings[key] == nil && !slices.Contains(placeSettings, key) && (isFile || isOfZone(key) || key == "types" || key == "nulls" || key == "fileColumn") {
			settings[key] = value
		}
	}
	delete(settings, "csv")
	delete(settings, "file")
	if isFile && node.File != "" { // its paths start from another folder than the test's
		var err error
		if file, err = filepath.Abs(r.file.resolve(file)); err != nil {
			return nil, err
		}
	}
	if settings["path"] = file; isInline {
		if settings["path"] = scratch; os.WriteFile(scratch, []byte(csv), 0o600) != nil {
			return nil, fmt.Errorf("cannot write %s", scratch)
		}
	}
	return json.Marshal(settings)
}

// placeSettings say where the real file is, and what becomes of it. A fixture is on the disk, and stays there.
var placeSettings = []string{"s3", "sftp", "http", "afterSuccess"}
