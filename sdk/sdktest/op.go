// Package sdktest runs a node in a unit test, on tables held in memory.
package sdktest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Case is what a node is given.
type Case struct {
	Settings  string                  // a JSON object; empty for none
	Rows      *table.Batch            // the row set; nil for none
	Tables    map[string]*table.Batch // the named tables
	Info      sdk.Info                // HasRows is filled in, and so is Wires if it is nil; State is the last run's
	BatchRows int                     // cuts the inputs into batches of this many rows, if not 0
	Refuse    error                   // what Permit returns
}

// Result is what a node did.
type Result struct {
	Ports         map[string]*table.Batch
	Exceptions    []table.Exception
	Opened        []string // the handles of the named tables that it opened, in order
	Citations     []sdk.Citation
	Omitted       int64 // rows
	Permitted     bool
	FinishesLater bool         // it called FinishLater
	State         table.Record // what the next run would be given
	Notes         []byte       // likewise
	Log           string
}

// Out returns the rows of the port "out".
func (r Result) Out() *table.Batch { return r.Ports[sdk.Out] }

// Check returns what the node's Check method finds, if it has one.
func Check(typ sdk.NodeType, c Case) ([]sdk.Problem, error) {
	node, err := c.node(typ)
	if checker, ok := node.(sdk.Checker); ok {
		return checker.Check(c.info()), nil
	}
	return nil, err
}

// Run runs a node to its end. The result holds what it did even if it failed.
// No formula is evaluated, so an expression given to Rows must be a column's name.
func Run(ctx context.Context, typ sdk.NodeType, c Case) (Result, error) {
	node, err := c.node(typ)
	if err != nil {
		return Result{}, err
	}
	o := &op{Case: c, spec: typ.Spec, ports: map[string]*port{}}
	o.logger = slog.New(slog.NewTextHandler(&o.log, nil))
	o.result.State, o.result.Notes = c.Info.State, c.Info.Notes
	if err = node.Run(ctx, o); err != nil {
		o.result.State, o.result.Notes = c.Info.State, c.Info.Notes
	}
	o.result.Log, o.result.Ports = o.log.String(), map[string]*table.Batch{}
	for _, name := range append([]string{sdk.Out}, typ.Spec.Ports...) {
		if o.result.Ports[name] = table.NewBatch(nil, nil, 0); o.ports[name] != nil {
			o.result.Ports[name] = table.Concat(o.ports[name].schema, o.ports[name].batches...)
		}
	}
	return o.result, err
}

func (c Case) node(typ sdk.NodeType) (sdk.Node, error) {
	if c.Settings == "" {
		c.Settings = "{}"
	}
	return typ.New([]byte(c.Settings))
}

func (c Case) info() sdk.Info {
	info := c.Info
	if info.HasRows = c.Rows != nil; info.Wires == nil {
		for handle := range c.Tables {
			info.Wires = append(info.Wires, sdk.Wire{Handle: handle, Node: handle})
		}
		slices.SortFunc(info.Wires, func(a, b sdk.Wire) int { return strings.Compare(a.Handle, b.Handle) })
	}
	return info
}

type op struct {
	Case
	spec   sdk.Spec
	log    strings.Builder
	logger *slog.Logger

	mu                   sync.Mutex
	ports                map[string]*port
	rowsOpened, released bool
	result               Result
}

func (o *op) Info() sdk.Info      { return o.info() }
func (o *op) Progress(_, _ int64) {}
func (o *op) Log() *slog.Logger   { return o.logger }

func (o *op) Rows(_ context.Context, expressions ...string) (table.Reader, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.rowsOpened {
		return nil, errors.New("the row set was opened twice")
	}
	o.rowsOpened = true
	rows := o.Case.Rows
	if rows == nil {
		rows = table.NewBatch(nil, nil, 0)
	}
	schema, columns := slices.Clone(rows.Schema()), slices.Clone(rows.Columns())
	for _, name := range expressions {
		at, err := rows.Schema().Lookup(name)
		if err != nil {
			return nil, err
		}
		schema, columns = append(schema, table.Field{Name: name, Type: rows.Column(at).Type()}), append(columns, rows.Column(at))
	}
	return o.read(rows.WithColumns(schema, columns)), nil
}

func (o *op) Table(_ context.Context, handle string) (table.Reader, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case !o.spec.ReadsTables:
		return nil, errors.New("a table was opened without Spec.ReadsTables")
	case o.released:
		return nil, errors.New("a table was opened after ReleaseTables")
	case o.Tables[handle] == nil:
		return nil, fmt.Errorf("no table %q", handle)
	}
	o.result.Opened = append(o.result.Opened, handle)
	return o.read(o.Tables[handle]), nil
}

func (o *op) read(whole *table.Batch) table.Reader {
	step := o.BatchRows
	if step == 0 {
		step = whole.Len()
	}
	var batches []*table.Batch
	for start := 0; start < whole.Len(); start += step {
		batches = append(batches, whole.Slice(start, min(start+step, whole.Len())))
	}
	return table.NewReader(whole.Schema(), batches...)
}

func (o *op) ReleaseTables() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.released = true
}

func (o *op) Output(name string, schema table.Schema) (table.Writer, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ports[name] != nil || (name != sdk.Out && !slices.Contains(o.spec.Ports, name)) {
		return nil, fmt.Errorf("port %q is unknown, or was announced twice", name)
	}
	o.ports[name] = &port{schema: schema}
	return o.ports[name], nil
}

func (o *op) Raise(level table.Level, message string) table.Exception {
	o.mu.Lock()
	defer o.mu.Unlock()
	exception := table.Exception{ID: uint64(len(o.result.Exceptions) + 1), Level: level, Message: message}
	o.result.Exceptions = append(o.result.Exceptions, exception)
	return exception
}

func (o *op) Cite(citation sdk.Citation) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.result.Citations = append(o.result.Citations, citation)
}

func (o *op) Permit(context.Context, sdk.Effect) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.result.Permitted = o.Refuse == nil
	return o.Refuse
}

func (o *op) Omit(rows int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.result.Omitted += rows
}

func (o *op) FinishLater() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.result.FinishesLater = true
}

func (o *op) SaveNotes(notes []byte) error {
	if len(notes) > sdk.MaxNotesBytes {
		return fmt.Errorf("the notes take %d bytes, which is more than sdk.MaxNotesBytes", len(notes))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.result.Notes = slices.Clone(notes)
	return nil
}

func (o *op) SaveState(state table.Record) error {
	encoded := tagged.AppendRecord(nil, state)
	if len(encoded) > sdk.MaxStateBytes {
		return fmt.Errorf("the state takes %d bytes, which is more than sdk.MaxStateBytes", len(encoded))
	}
	stored, err := tagged.ParseRecord(encoded)
	if err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.result.State = stored
	return nil
}

type port struct {
	schema  table.Schema
	batches []*table.Batch
}

func (p *port) Write(batch *table.Batch) error {
	if err := arrowio.Fits(batch, p.schema); err != nil {
		return err
	}
	p.batches = append(p.batches, batch)
	return nil
}
