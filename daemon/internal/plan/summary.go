package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// NodeSummary is how one node will run.
type NodeSummary struct {
	ID    string        `json:"id"`
	From  []string      `json:"from,omitempty"`
	Steps []StepSummary `json:"operations"`
}

// StepSummary is how one operation will run.
type StepSummary struct {
	Type    string   `json:"type"`
	Role    sdk.Role `json:"role"`
	Line    int      `json:"line"`
	Columns []Column `json:"columns,omitempty"` // of its port out, if they are known
	Wanted  []string `json:"wanted,omitempty"`  // if it is only some
	Filters []string `json:"filters,omitempty"`
}

// Column is one that an operation gives.
type Column struct {
	Name   string `json:"name"`
	Type   string `json:"type,omitempty"` // if it is known
	Unread bool   `json:"unread,omitempty"`
}

// Summary returns the nodes in order.
func (p *Plan) Summary(described *Description) (nodes []NodeSummary) {
	for _, n := range p.Nodes {
		node := NodeSummary{ID: n.ID}
		for _, wire := range n.Wires {
			if wire.Port != sdk.Out {
				wire.From += "." + wire.Port
			}
			if !wire.Alias {
				node.From = append(node.From, wire.From)
			}
		}
		for _, op := range n.Operations {
			node.Steps = append(node.Steps, p.steps[op].summary(described.Ports[op][sdk.Out], p.Redact))
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func (s *Step) summary(columns table.Schema, redact func(string) string) StepSummary {
	summary := StepSummary{Type: s.Spec.Type, Role: s.Spec.Role, Line: s.Locate(sdk.Place{}).Line}
	for _, field := range columns {
		column := Column{Name: redact(field.Name), Unread: !s.Wanted.Has(field.Name)}
		if field.Type != table.Null {
			column.Type = field.Type.String()
		}
		summary.Columns = append(summary.Columns, column)
	}
	if s.Wanted.Only {
		summary.Wanted = slices.Sorted(slices.Values(s.Wanted.Names))
	}
	for _, filter := range s.Wanted.Filters {
		operand := cmp.Or(filter.Other, string(filter.Value.AppendJSON(nil)))
		summary.Filters = append(summary.Filters, redact(fmt.Sprintf("%s %s %s", filter.Column, filter.Comparison, operand)))
	}
	return summary
}
