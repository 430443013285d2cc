package plan

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// rehearsal is the [sdk.Op] of an operation that is only asked for its columns. Its tables have no rows.
type rehearsal struct {
	info        sdk.Info
	rows        table.Schema
	tables      map[string]table.Schema
	expressions map[string]*table.Type

	mu      sync.Mutex
	ports   map[string]table.Schema
	awaited int // ports
	stop    context.CancelFunc
}

func newRehearsal(info sdk.Info, rows table.Schema, tables map[string]table.Schema) *rehearsal {
	info.Describing = true
	return &rehearsal{info: info, rows: rows, tables: tables, expressions: map[string]*table.Type{}, ports: map[string]table.Schema{}}
}

// run stops the operation once it has announced every port. How it ends from then on is no matter.
func (r *rehearsal) run(ctx context.Context, op *workflow.Operation) error {
	node, err := op.New()
	if err != nil {
		return err
	}
	ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	r.awaited = 1 + len(op.Spec.Ports)
	err = node.Run(ctx, r)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.ports) == r.awaited {
		return nil
	}
	return err
}

func (r *rehearsal) Info() sdk.Info { return r.info }

func (r *rehearsal) Rows(_ context.Context, expressions ...string) (table.Reader, error) {
	schema := slices.Clone(r.rows)
	for _, text := range expressions {
		if r.expressions[text] == nil {
			return nil, errors.New("an expression is not among the settings")
		}
		schema = append(schema, table.Field{Name: text, Type: *r.expressions[text]})
	}
	return table.NewReader(schema), nil
}

func (r *rehearsal) Table(_ context.Context, handle string) (table.Reader, error) {
	return table.NewReader(r.tables[handle]), nil
}

func (r *rehearsal) Output(port string, schema table.Schema) (table.Writer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ports[port] = schema; len(r.ports) == r.awaited {
		r.stop()
	}
	return r, nil
}

func (*rehearsal) Permit(context.Context, sdk.Effect) error {
	return errors.New("a check has no effects")
}

func (*rehearsal) Raise(level table.Level, message string) table.Exception {
	return table.Exception{Level: level, Message: message}
}

func (*rehearsal) Log() *slog.Logger            { return slog.New(slog.DiscardHandler) }
func (*rehearsal) Write(*table.Batch) error     { return nil }
func (*rehearsal) SaveState(table.Record) error { return nil }
func (*rehearsal) SaveNotes([]byte) error       { return nil }
func (*rehearsal) ReleaseTables()               {}
func (*rehearsal) FinishLater()                 {}
func (*rehearsal) Omit(int64)                   {}
func (*rehearsal) Cite(sdk.Citation)            {}
func (*rehearsal) Progress(_, _ int64)          {}
