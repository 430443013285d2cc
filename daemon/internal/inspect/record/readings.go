package record

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Readings lets previews that follow each other share what their sources gave. The zero Readings is ready. Close it when done.
type Readings struct{ known map[string]*reading }

// StandIns returns one for each source: the first with its settings reads, and later ones give that again.
func (r *Readings) StandIns(w *workflow.Workflow, progress carry.Progress) map[*workflow.Operation]plan.StandIn {
	if r.known == nil {
		r.known = map[string]*reading{}
	}
	standIns := map[*workflow.Operation]plan.StandIn{}
	for _, n := range w.Nodes {
		op := n.Native
		if op == nil || len(n.DataWires()) > 0 || (op.Spec.Role != sdk.Source && !op.Spec.Loads) {
			continue
		}
		key := fmt.Sprint(op.Digest, string(progress.State[op.StateKey]), string(progress.Notes[op.StateKey]))
		if n.File != "" { // two calls of one file may give it other parameters
			key += op.Info.Dir + string(tagged.AppendRecord(nil, op.Info.Params))
		}
		for _, setting := range op.Written() {
			key += setting.Name + setting.Digest
		}
		if r.known[key] == nil {
			r.known[key] = &reading{}
		}
		spec := op.Spec
		spec.Needs = false
		standIns[op] = plan.Using(spec, sharedSource{r.known[key], op})
	}
	return standIns
}

// Close frees the rows.
func (r *Readings) Close() {
	for _, known := range r.known {
		known.forget()
	}
}

// reading is what one source gave.
type reading struct {
	running sync.Mutex
	isWhole bool

	mu        sync.Mutex
	ports     []*keptPort
	citations []sdk.Citation
}

type keptPort struct {
	name   string
	schema table.Schema
	rows   sdk.Spool
}

func (r *reading) forget() {
	for _, port := range r.ports {
		port.rows.Close()
	}
	r.ports, r.citations = nil, nil
}

type sharedSource struct {
	*reading
	op *workflow.Operation
}

func (s sharedSource) Run(ctx context.Context, op sdk.Op) error {
	if err := s.read(ctx, op); err != nil {
		return err
	}
	for _, c := range s.citations {
		op.Cite(c)
	}
	for _, port := range s.ports {
		out, err := op.Output(port.name, port.schema)
		if err == nil {
			err = port.rows.Each(func(batch *table.Batch) error { return out.Write(raisedAgain(op, batch)) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s sharedSource) read(ctx context.Context, op sdk.Op) error {
	s.running.Lock()
	defer s.running.Unlock()
	if s.isWhole {
		return nil
	}
	s.forget()
	source, err := s.op.New()
	if err == nil {
		err = source.Run(ctx, keeping{op, s.reading})
	}
	s.isWhole = err == nil
	return err
}

// raisedAgain gives the rows' exceptions to the run at hand.
func raisedAgain(op sdk.Op, batch *table.Batch) *table.Batch {
	exceptions := slices.Clone(batch.Exceptions())
	for row, list := range exceptions {
		exceptions[row] = nil
		for _, e := range list {
			exceptions[row] = append(exceptions[row], op.Raise(e.Level, e.Message))
		}
	}
	return batch.WithExceptions(exceptions)
}

// keeping takes all that a source gives into a reading.
type keeping struct {
	sdk.Op
	into *reading
}

func (keeping) Raise(level table.Level, message string) table.Exception {
	return table.Exception{Level: level, Message: message}
}

func (k keeping) Cite(c sdk.Citation) {
	k.into.mu.Lock()
	defer k.into.mu.Unlock()
	k.into.citations = append(k.into.citations, c)
}

func (k keeping) Output(name string, schema table.Schema) (table.Writer, error) {
	k.into.mu.Lock()
	defer k.into.mu.Unlock()
	port := &keptPort{name: name, schema: schema}
	k.into.ports = append(k.into.ports, port)
	return &port.rows, nil
}
