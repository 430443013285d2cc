package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/daemon/internal/ops/call"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The most rows that a node may run a workflow for, in its own run and in runs of their own.
const mostRows, mostSpreadRows = 100_000, 10_000

const defaultSpread = 100

// SpreadColumns follow the parameters in the row that a node with spread gives for each run.
var SpreadColumns = table.Schema{{Name: "run", Type: table.Text}, {Name: "status", Type: table.Text}}

// PerRow is a call that is made once for each row.
type PerRow struct {
	File        string // as the node names it
	Served      string // its name in the daemon, or "" if it is not in the workflows folder
	Concurrency int
	Spread      bool
	MostRows    int
	// Sample is the file loaded for no row, to be checked and never run.
	Sample *Workflow

	callee callee
}

// Invocation is what the run for one row is given. The store keeps it as JSON.
type Invocation struct {
	Params  map[string]string `json:"params,omitempty"`
	Trusted []string          `json:"trusted,omitempty"` // those that the caller's file gave
	// StateKey is the same for runs that have the same state, and IsShared means that another row has it.
	StateKey string `json:"stateKey"`
	IsShared bool   `json:"shared,omitempty"`
	Zone     string `json:"zone"`
	Record   string `json:"row,omitempty"` // tagged; only for a run of its own

	row *table.Batch
}

// Spread asks for a run of its own for each row.
type Spread struct {
	Node, Workflow string
	Concurrency    int
	Runs           []Invocation
}

// SpreadRun is how one of those runs ended.
type SpreadRun struct {
	ID, Status, Code, Message string
	Acted                     bool // it began an effect that cannot safely be repeated
}

func (l *loader) perRow(n *Node, settings *call.Settings, file callee, sample *Workflow) *PerRow {
	p := &PerRow{File: settings.File, Concurrency: cmp.Or(settings.Concurrency, 1), Spread: settings.Spread, MostRows: mostRows, Sample: sample, callee: file}
	if p.Concurrency > MostConcurrent {
		l.reject(n.Native.settings.child("concurrency").at, "", "concurrency may be at most %d", MostConcurrent)
	}
	sample.nestIn(n, settings.File, n.ID+separator, n.ID+separator)
	if !p.Spread {
		return p
	}
	at := n.Native.settings.child("spread").at
	p.Concurrency, p.MostRows = cmp.Or(settings.Concurrency, defaultSpread), mostSpreadRows
	if p.Served = NameIn(l.options.Root, file.path); p.Served == "" && l.options.Root != "" {
		l.reject(at, "move it there", "%s is not in the workflows folder, so the daemon cannot queue runs of it", settings.File)
	}
	for name, text := range file.options.Params {
		if l.workflow.HoldsSecret(text) {
			l.reject(at, "name the secret in that file instead", "parameter %q holds a secret, and a run's parameters are stored in the clear", name)
		}
	}
	return p
}

// ParamColumns returns the positions of the columns that name parameters, by those names.
func (p *PerRow) ParamColumns(columns table.Schema) map[string]int {
	found := map[string]int{}
	for _, param := range p.Sample.Declared {
		if at := columns.Find(param.Name); at >= 0 {
			found[param.Name] = at
		}
	}
	return found
}

// Receipt returns the positions of the columns that a node with spread gives of its rows, and all that it gives.
func (p *PerRow) Receipt(columns table.Schema) (kept []int, _ table.Schema) {
	var schema table.Schema
	for _, at := range slices.Sorted(maps.Values(p.ParamColumns(columns))) {
		if SpreadColumns.Find(columns[at].Name) < 0 {
			kept, schema = append(kept, at), append(schema, columns[at])
		}
	}
	return kept, append(schema, SpreadColumns...)
}

// Invocations returns what each of a node's rows gives its run. It refuses a row that no run could take.
func (w *Workflow) Invocations(n *Node, rows *table.Batch) ([]Invocation, error) {
	p, all, rowsByKey := n.PerRow, make([]Invocation, rows.Len()), map[string]int{}
	columns := p.ParamColumns(rows.Schema())
	trusted := slices.DeleteFunc(slices.Clone(p.callee.caller.trusted), func(name string) bool { _, isColumn := columns[name]; return isColumn })
	names := slices.Sorted(maps.Keys(columns))
	for row := range all {
		params, own := maps.Clone(p.callee.options.Params), url.Values{}
		for _, name := range names {
			value := rows.Column(columns[name]).Value(row)
			if value.IsNull() {
				return nil, sdk.Failf("badInput", "row %d has no value for the parameter %q of %s; fill it in, or leave the row out", row+1, name, p.File)
			}
			params[name] = ParamSpelling(value)
			if own.Set(name, params[name]); w.HoldsSecret(params[name]) {
				own.Set(name, digest(params[name]))
			}
		}
		if err := p.Sample.CheckParams(params); err != nil {
			return nil, sdk.Failf("badInput", "row %d cannot run %s: %v", row+1, p.File, err)
		}
		key := own.Encode()
		if len(key) > 200 {
			key = digest(key)
		}
		key = n.Native.StateKey + separator + key + separator
		all[row] = Invocation{Params: params, Trusted: trusted, StateKey: key, Zone: w.Run.ScheduledAt.Location().String(), row: rows.Slice(row, row+1)}
		rowsByKey[key]++
	}
	for row := range all {
		all[row].IsShared = rowsByKey[all[row].StateKey] > 1
	}
	return all, nil
}

// SpreadOf returns the request for a node's runs.
func (w *Workflow) SpreadOf(n *Node, runs []Invocation) (Spread, error) {
	for i := range runs {
		var record table.Record
		for at, field := range runs[i].row.Schema() {
			value := runs[i].row.Column(at).Value(0)
			if w.HoldsSecret(value.String()) {
				return Spread{}, sdk.Failf("badInput", "row %d has a secret in the column %q, and a run's row is stored in the clear", i+1, field.Name)
			}
			record = append(record, table.Named{Name: field.Name, Value: value})
		}
		if runs[i].Record = string(tagged.AppendRecord(nil, record)); len(runs[i].Record) > mostSpreadRowBytes {
			return Spread{}, sdk.Failf("tooLarge", "row %d takes more than %s, and is stored with its run; keep fewer columns", i+1, sdk.ByteSize(mostSpreadRowBytes))
		}
	}
	return Spread{Node: n.ID, Workflow: n.PerRow.Served, Concurrency: n.PerRow.Concurrency, Runs: runs}, nil
}

const mostSpreadRowBytes = 64 << 10

// LoadRow loads the file that a node calls for one of its rows, counted from 0.
func (w *Workflow) LoadRow(n *Node, row int, invocation Invocation) (*Workflow, error) {
	file := n.PerRow.callee
	file.options.Invocation = &invocation
	loaded, findings := file.load(new(int), w)
	if findings.HaveMistake() {
		return nil, errors.New(findings.String())
	}
	loaded.Stateless = cmp.Or(w.Stateless, loaded.Stateless)
	loaded.nestIn(n, n.PerRow.File, n.ID+separator+strconv.Itoa(row+1)+separator, invocation.StateKey)
	return loaded, nil
}

// Run makes an invocation the trigger node of its run.
func (i *Invocation) Run(_ context.Context, op sdk.Op) error {
	if i.row != nil {
		return sdk.WriteBatch(op, sdk.Out, i.row)
	}
	record, err := tagged.ParseRecord([]byte(i.Record))
	if err != nil {
		return fmt.Errorf("the caller's row cannot be read: %w", err)
	}
	return sdk.WriteBatch(op, sdk.Out, record.Batch())
}

// KeepsStateOf reports whether a state key is that of one of a node's rows, which may come again in a later run.
func (n *Node) KeepsStateOf(key string) bool {
	return n.PerRow != nil && strings.HasPrefix(key, n.Native.StateKey+separator)
}
