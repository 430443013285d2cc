package plan

import (
	"slices"

	"github.com/weft/weft/sdk"
)

// carryWantsBack visits each node after all that read it.
func (p *Plan) carryWantsBack(without Rewrites) {
	readings := map[string][]sdk.Wanted{p.Output: {{}}} // of each node's data ports
	for _, n := range slices.Backward(p.Nodes) {
		wanted, tables := wantedByAll(readings[n.ID]), sdk.Needs{}
		filters := wanted.Filters
		for _, op := range slices.Backward(n.Operations) {
			step := p.steps[op]
			step.settle(wanted, without)
			wanted, tables = step.Needs.Rows, tables.Or(step.Needs)
		}
		if n.Relays && len(n.Operations) == 1 {
			wanted.Filters = filters
		}
		if n.When != nil {
			tables = tables.Or(n.When.Needs(n.Info))
		}
		for _, at := range n.DataWires() {
			wire := n.Wires[at]
			if slices.Contains(n.RowWires, at) {
				readings[wire.From] = append(readings[wire.From], wanted)
			}
			named, isOpened := tables.Tables[wire.Handle]
			if isOpened {
				readings[wire.From] = append(readings[wire.From], named.With())
			} else if !slices.Contains(n.RowWires, at) {
				readings[wire.From] = append(readings[wire.From], sdk.Only())
			}
		}
	}
}

// wantedByAll keeps the filters only of a lone reading. What nobody reads is left whole.
func wantedByAll(readings []sdk.Wanted) (wanted sdk.Wanted) {
	for i, reading := range readings {
		if i > 0 {
			reading = reading.Or(wanted)
		}
		wanted = reading
	}
	return wanted
}

func (s *Step) settle(wanted sdk.Wanted, without Rewrites) {
	if without&SourceFilters != 0 || s.Spec.Role != sdk.Source || !s.Spec.SkipsColumns || len(s.Spec.Ports) > 0 {
		wanted.Filters = nil
	}
	if s.Wanted = wanted; s.Spec.Needs || s.Spec.SkipsColumns {
		s.Info.Wanted = wanted
	}
	s.Needs = s.needs()
	if without&UnreadColumns != 0 {
		s.Needs.Rows = sdk.Wanted{Filters: s.Needs.Rows.Filters}
		for handle := range s.Needs.Tables {
			s.Needs.Tables[handle] = sdk.Wanted{}
		}
	}
}

func (s *Step) needs() (needs sdk.Needs) {
	if s.Spec.Needs {
		if node, err := s.Node(); err == nil {
			needs = node.(sdk.Needer).Needs(s.Info)
			for _, expression := range s.Expressions {
				needs = needs.Or(expression.Needs(s.Info))
			}
			return needs
		}
	}
	if needs.Tables = map[string]sdk.Wanted{}; s.Spec.Role == sdk.Source {
		needs.Rows = sdk.Only()
	}
	for i := 0; s.Spec.ReadsTables && i < len(s.Info.Wires); i++ {
		needs.Tables[s.Info.Wires[i].Handle] = sdk.Wanted{}
	}
	return needs
}
