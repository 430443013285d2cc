// Package union is the node type "union", which stacks tables.
package union

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const codeColumns = "columns"

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[union](sdk.Spec{
		Type: "union", Role: sdk.Combiner, Inputs: []string{"in"}, ReadsTables: true, KeepsRows: true, Describes: true,
		Help: "Stacks the rows of its wires, in edge order.",
	})
}

type union struct {
	ColumnPolicy  string                       `default:"nullFill" enum:"nullFill,drop,rename" help:"nullFill keeps every column; drop keeps those that every wire has; rename applies columnRenames and then fills."`
	ColumnRenames map[string]map[string]string `names:"node" help:"For each upstream node's id, its columns' new names by their old ones."`
}

func (u *union) Check(info sdk.Info) (problems []sdk.Problem) {
	if len(u.ColumnRenames) > 0 && u.ColumnPolicy != "rename" {
		problems = append(problems, sdk.Problem{
			Place:   sdk.At("columnRenames"),
			Message: fmt.Sprintf("columnRenames has no effect under the policy %q", u.ColumnPolicy), Hint: `set columnPolicy = "rename"`,
		})
	}
	var upstreams []string
	for _, wire := range stackedWires(info) {
		upstreams = append(upstreams, wire.Node)
	}
	for id, renames := range u.ColumnRenames {
		if !slices.Contains(upstreams, id) {
			problems = append(problems, sdk.Problem{
				Place:   sdk.At("columnRenames", id),
				Message: fmt.Sprintf("node %q is not wired into this union", id), Hint: suggest.Hint(id, "its upstream nodes", upstreams),
			})
		}
		taken := map[string]string{}
		for _, from := range slices.Sorted(maps.Keys(renames)) {
			if other, ok := taken[renames[from]]; ok {
				problems = append(problems, sdk.Problem{
					Place:   sdk.At("columnRenames", id, from),
					Message: fmt.Sprintf("columns %q and %q would both be named %q", other, from, renames[from]),
				})
			}
			taken[renames[from]] = from
		}
	}
	return problems
}

// stackedWires are the data wires or, where there are only control wires, those.
func stackedWires(info sdk.Info) []sdk.Wire {
	if data := slices.DeleteFunc(slices.Clone(info.Wires), func(wire sdk.Wire) bool { return wire.Control }); len(data) > 0 {
		return data
	}
	return info.Wires
}

func (u *union) Needs(info sdk.Info) sdk.Needs {
	needs := sdk.Needs{Tables: map[string]sdk.Wanted{}}
	for _, wire := range stackedWires(info) {
		wanted := info.Wanted.With(slices.Sorted(maps.Keys(u.ColumnRenames[wire.Node]))...)
		wanted.Widened = true
		needs.Tables[wire.Handle] = wanted
	}
	return needs
}

// part is one wire of a union.
type part struct {
	sdk.Wire
	rows   table.Reader
	schema table.Schema // after renaming and dropping
	kept   []int        // for each column of schema, the wire's own
}

func (u *union) Run(ctx context.Context, op sdk.Op) error {
	parts, err := openParts(ctx, op)
	if err != nil {
		return err
	}
	for _, p := range parts {
		if err := p.rename(u.ColumnRenames[p.Node]); err != nil {
			return err
		}
	}
	if u.ColumnPolicy == "drop" {
		if err := keepCommonColumns(op, parts); err != nil {
			return err
		}
	}
	stack := stackOf(parts)
	if err := stack.Err(); err != nil {
		return sdk.Failf(codeColumns, "%v", err)
	}
	stack.WarnOfText(op.Log())
	if op.Info().Describing && slices.ContainsFunc(parts, func(p *part) bool { return len(p.rows.Schema()) == 0 }) {
		_, err := op.Output(sdk.Out, nil)
		return err
	}
	out, err := op.Output(sdk.Out, stack.Schema())
	if err != nil {
		return err
	}
	for i, p := range parts {
		if err := table.Each(p.rows, func(batch *table.Batch) error {
			columns := make([]*table.Column, len(p.kept))
			for at, own := range p.kept {
				columns[at] = batch.Column(own)
			}
			fitted, err := stack.Fit(i, batch.WithColumns(p.schema, columns))
			if err != nil {
				return sdk.Failf(codeColumns, "the rows of node %q do not fit the others: %v", p.Node, err)
			}
			return out.Write(fitted)
		}); err != nil {
			return err
		}
	}
	return nil
}

func openParts(ctx context.Context, op sdk.Op) ([]*part, error) {
	defer op.ReleaseTables()
	var parts []*part
	for _, wire := range stackedWires(op.Info()) {
		if wire.Skipped {
			continue
		}
		rows, err := op.Table(ctx, wire.Handle)
		if err != nil {
			return nil, err
		}
		p := &part{Wire: wire, rows: rows, schema: slices.Clone(rows.Schema())}
		for i := range p.schema {
			p.kept = append(p.kept, i)
		}
		parts = append(parts, p)
	}
	return parts, nil
}

func stackOf(parts []*part) *stacking.Plan {
	schemas := make([]table.Schema, len(parts))
	for i, p := range parts {
		schemas[i] = p.schema
	}
	return stacking.New(schemas...)
}

// rename looks every name up among the old ones, so that two can swap.
func (p *part) rename(renames map[string]string) error {
	fail := func(from, format string, args ...any) error {
		failure := sdk.Failf(codeColumns, format, args...)
		failure.Place = sdk.At("columnRenames", p.Node, from)
		return failure
	}
	renamed := map[int]string{}
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		at, err := p.rows.Schema().Lookup(from)
		if other, twice := renamed[at]; twice {
			return fail(from, "%q and %q are the same column of node %q", other, from, p.Node)
		} else if err != nil {
			return fail(from, "node %q has %v", p.Node, err)
		} else if at >= 0 {
			renamed[at], p.schema[at].Name = from, renames[from]
		}
	}
	for _, at := range slices.Sorted(maps.Keys(renamed)) {
		if others := slices.Delete(slices.Clone(p.schema), at, at+1); others.Find(p.schema[at].Name) >= 0 {
			return fail(renamed[at], "node %q would have two columns named %q; rename the other one too", p.Node, p.schema[at].Name)
		}
	}
	return nil
}

// keepCommonColumns passes over a table with no columns at all, such as an empty JSON list, which says nothing
// about the columns that it would have had.
func keepCommonColumns(op sdk.Op, parts []*part) error {
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return len(p.schema) == 0 })
	all := stackOf(parts).Schema()
	owners := make([]int, len(all))
	for _, p := range parts {
		for _, at := range all.Match(p.schema) {
			if at >= 0 {
				owners[at]++
			}
		}
	}
	var dropped []string
	for at, count := range owners {
		if count < len(parts) {
			dropped = append(dropped, all[at].Name)
		}
	}
	if len(all) > 0 && len(dropped) == len(all) {
		failure := sdk.Failf(codeColumns, `its wires have no column in common; use the policy "rename" to line them up, or "nullFill" to keep them all`)
		for _, p := range parts {
			failure.Message += fmt.Sprintf("\nnode %q has %s", p.Node, suggest.List(p.schema.Names()))
		}
		return failure
	}
	if len(dropped) > 0 {
		op.Log().Info("dropped the columns that not every wire has: " + suggest.List(dropped))
	}
	for _, p := range parts {
		own := p.schema
		p.schema, p.kept = nil, nil
		for i, at := range all.Match(own) {
			if at >= 0 && owners[at] == len(parts) {
				p.schema, p.kept = append(p.schema, own[i]), append(p.kept, i)
			}
		}
	}
	return nil
}
