package record

import (
	"context"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// drySink stands in for a sink, and fails wherever the sink would without reaching its target.
type drySink struct{ *workflow.Operation }

// dryPermit marks the context of a permit that nothing will act on.
type dryPermit struct{}

func (d drySink) Run(ctx context.Context, op sdk.Op) error {
	counted, read := &rehearsal{Op: op}, d.drain
	if d.Spec.Rehearses {
		sink, err := d.New()
		if err != nil {
			return err
		}
		read = sink.Run
	}
	if err := read(ctx, counted); err != nil {
		return err
	}
	if err := op.Permit(context.WithValue(ctx, dryPermit{}, true), sdk.Repeatable); err != nil {
		return err
	}
	return sdk.WriteReceipt(op, counted.rows.Load(), "(not written)")
}

// drain takes a sink with no row set to read all its wires.
func (d drySink) drain(ctx context.Context, op sdk.Op) error {
	rows, err := op.Rows(ctx)
	tables := []table.Reader{rows}
	for _, wire := range op.Info().Wires {
		if err == nil && d.Spec.ReadsTables && !op.Info().HasRows && !wire.Control {
			rows, err = op.Table(ctx, wire.Handle)
			tables = append(tables, rows)
		}
	}
	op.ReleaseTables()
	for i := 0; i < len(tables) && err == nil; i++ {
		err = table.Each(tables[i], func(*table.Batch) error { return nil })
	}
	return err
}

// rehearsal counts the rows that a sink reads.
type rehearsal struct {
	sdk.Op
	rows atomic.Int64
}

func (r *rehearsal) Info() sdk.Info {
	info := r.Op.Info()
	info.Rehearsing = true
	return info
}

func (r *rehearsal) Rows(ctx context.Context, expressions ...string) (table.Reader, error) {
	return r.counted(r.Op.Rows(ctx, expressions...))
}

func (r *rehearsal) Table(ctx context.Context, handle string) (table.Reader, error) {
	return r.counted(r.Op.Table(ctx, handle))
}

func (r *rehearsal) counted(rows table.Reader, err error) (table.Reader, error) {
	if err != nil {
		return nil, err
	}
	return lineage.Map(rows, rows.Schema(), func(batch *table.Batch, _ int) (*table.Batch, error) {
		r.rows.Add(int64(batch.Len()))
		return batch, nil
	}), nil
}
