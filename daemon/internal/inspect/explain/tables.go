package explain

import (
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// table returns the rows at a place. It makes each operation's again in one go, which [Run.stage] cannot.
func (r *Run) table(at place) *lineage.Table {
	switch {
	case r.tables[at] != nil:
	case r.stages[at] != nil:
		return r.stages[at].Table
	case at.operation == arriving:
		return r.table(r.port(r.nodes[at.wire().From], at.wire().Port))
	case at.operation == controlRows:
		return r.stage(at).Table
	case at.operation == controlPort:
		r.tables[at] = r.read(at.node.Controls[at.port])
	case at.operation == skippedPort:
		r.tables[at] = r.hold(table.NewReader(nil))
	case at.node.Operations[at.operation].Tables != nil:
		r.tables[at] = r.read(at.node.Operations[at.operation].Tables[at.port])
	default:
		s := r.newStep(at.node, at.operation)
		var rows table.Reader
		if s.recorded.Role != sdk.Combiner {
			rows = r.table(rowSet(at.node, at.operation)).Reader()
		}
		for port, made := range s.Replay(s.Settings, rows, nil) {
			r.tables[place{at.node, at.operation, port}] = r.checked(place{at.node, at.operation, port}, made)
		}
	}
	return r.tables[at]
}

// shown returns the rows at a place that a user looks at.
func (r *Run) shown(at place) *lineage.Table {
	if r.tracesAhead {
		return r.stage(at).Table
	}
	return r.table(at)
}

// checked refuses rows that cannot be those of the run.
func (r *Run) checked(at place, rows *lineage.Table) *lineage.Table {
	if node := at.node; at.port == sdk.Out && at.operation == len(node.Operations)-1 && int64(rows.Len()) != node.RowsOut {
		cause := ""
		if r.recording.Redacted {
			cause = " with [secret] in place of each secret"
		}
		panic(cannotAnswer("node %q gave %d rows in the run, but gives %d when it is made again%s", node.ID, node.RowsOut, rows.Len(), cause))
	}
	return rows
}

func (r *Run) read(t record.Table) (kept *lineage.Table) {
	lineage.Must(0, r.recording.Read(t, func(rows table.Reader) error {
		kept = r.hold(rows)
		return nil
	}))
	return kept
}

func (r *Run) hold(rows table.Reader) *lineage.Table {
	kept := lineage.Must(r.scope.Keep(rows))
	r.cleanups = append(r.cleanups, kept.Close)
	return kept
}

// stage returns the rows at a place, and how they were made.
func (r *Run) stage(at place) *lineage.Stage {
	if r.stages[at] == nil {
		r.stages[at] = r.newStage(at)
	}
	return r.stages[at]
}

func (r *Run) newStage(at place) *lineage.Stage {
	switch node := at.node; at.operation {
	case arriving:
		wire := at.wire()
		from := r.stage(r.port(r.nodes[wire.From], wire.Port))
		s := &lineage.Stage{Table: from.Table, Node: from.Node, What: from.What, At: from.At}
		s.Links, s.Wire = []lineage.Link{s.SameRows(from)}, &lineage.Wire{From: wire.From, Port: wire.Port, To: node.ID, Handle: wire.Handle}
		return s
	case controlRows:
		var inputs []*lineage.Stage
		var names []string
		for _, position := range node.RowWires {
			handle := node.Wires[position].Handle
			inputs, names = append(inputs, r.stage(place{node, arriving, handle})), append(names, handle)
		}
		return (&lineage.Stage{Table: r.hold(lineage.Stack(inputs)), Node: node.ID, What: "its control wires"}).Stacks(inputs, names)
	case controlPort:
		return &lineage.Stage{Table: r.table(at), Node: node.ID, What: "the " + at.port + " port", IsSource: true}
	case skippedPort:
		return &lineage.Stage{Table: r.table(at), Node: node.ID, What: "a skipped node", IsSource: true}
	}
	s := r.newStep(at.node, at.operation)
	if s.recorded.Tables != nil {
		return s.plugin(r.table(at), at.port)
	}
	traced := s.builtIn().(lineage.Tracer).Trace(s.Step, at.port)
	r.checked(at, traced.Table)
	return traced
}
