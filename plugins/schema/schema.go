// Package schema is the node that gives a table exactly the columns that it lists, converted and checked.
package schema

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The failure codes.
const (
	codeColumns  = "columns"
	codeBadInput = "badInput"
)

// Type returns the node type "schema".
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "schema", ReadsTables: true, FirstWireIsRows: true, Describes: true,
		Help: "Gives exactly the columns listed, taken from the row set or looked up in other tables, converted and checked.",
		Example: sdk.Example{
			Settings: `properties = [{ name = "name", required = true }, { name = "age", type = "int", min = 0 }]`,
			Rows:     `[{"name": "Ines", "age": 41}, {"name": "Jon", "age": 29}]`,
		},
	})
}

type settings struct {
	Properties []property       `required:"true" help:"The columns to give, in order."`
	Match      map[string]match `code:"expression" names:"table" help:"How to find each row's partner in another table, by its handle: { column = \"expression\" } or \"position\"."`
}

// split returns the handle of the table that a source is looked up in, or "" for the row set, and its column there.
func (s *settings) split(source string, info sdk.Info) (handle, column string) {
	column = source
	for _, known := range info.Handles() {
		if rest, ok := strings.CutPrefix(source, known+"."); ok && len(known) > len(handle) {
			handle, column = known, rest
		}
	}
	if _, matched := s.Match[handle]; handle == info.RowsHandle && !matched {
		return "", column
	}
	return handle, column
}

func (s *settings) Check(info sdk.Info) (problems []sdk.Problem) {
	if len(s.Properties) == 0 {
		problems = append(problems, sdk.Problem{Place: sdk.At("properties"), Message: "properties lists no columns", Hint: `list one as { name = "id" }`})
	}
	names, used := map[string]bool{}, map[string]bool{}
	for i := range s.Properties {
		p := s.property(i)
		problems = append(problems, p.check()...)
		if names[p.Name] {
			problems = append(problems, p.problem("name", "two properties are named %q", p.Name))
		}
		handle, _ := s.split(p.source(), info)
		if _, matched := s.Match[handle]; handle != "" && !matched && !used[handle] {
			problem := p.problem(p.sourceSetting(), "the table %q is not the row set, so it needs an entry in match", handle)
			problem.Hint = fmt.Sprintf(`add match.%[1]q = { ITS_COLUMN = "expression" } to find its row by key, or match.%[1]q = "position"`, handle)
			problems = append(problems, problem)
		}
		names[p.Name], used[handle] = true, true
	}
	for _, handle := range slices.Sorted(maps.Keys(s.Match)) {
		problem := sdk.Problem{Place: sdk.At("match", handle)}
		switch keys := s.Match[handle]; {
		case !slices.Contains(info.Handles(), handle):
			problem.Message, problem.Hint = fmt.Sprintf("there is no table %q to match", handle), suggest.Hint(handle, "its tables", info.Handles())
		case keys != nil && len(keys) == 0:
			problem.Message, problem.Hint = fmt.Sprintf("the match for %q has no keys", handle), matchForms
		case !used[handle]:
			problem.Message = fmt.Sprintf("no property's source is in %q, so that table is not read", handle)
			problem.Hint = fmt.Sprintf(`give a property source = "%s.COLUMN", or remove this match`, handle)
		default:
			continue
		}
		problems = append(problems, problem)
	}
	return problems
}

func (s *settings) Needs(info sdk.Info) sdk.Needs {
	needs := sdk.Needs{Rows: sdk.Only(), Tables: map[string]sdk.Wanted{}}
	for i := range s.Properties {
		handle, column := s.split(s.Properties[i].source(), info)
		if handle == "" {
			needs.Rows = needs.Rows.With(column)
			continue
		}
		if _, isKnown := needs.Tables[handle]; !isKnown {
			needs.Tables[handle] = sdk.Only(slices.Sorted(maps.Keys(s.Match[handle]))...)
		}
		needs.Tables[handle] = needs.Tables[handle].With(column)
	}
	return needs
}

func (s *settings) property(i int) *property {
	s.Properties[i].position = strconv.Itoa(i)
	return &s.Properties[i]
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	lookups, expressions := s.lookups(op.Info())
	rows, err := op.Rows(ctx, expressions...)
	if err != nil {
		return err
	}
	own := rows.Schema()[:len(rows.Schema())-len(expressions)]
	// Every table is opened before any is read, so that the row set is not held while they load.
	for _, l := range lookups {
		if err := l.checkKeys(s.Match[l.handle], own); err != nil {
			return err
		}
		if l.reader, err = op.Table(ctx, l.handle); err != nil {
			return err
		}
	}
	op.ReleaseTables()
	shape := &shaper{op: op, lookups: lookups, ownColumns: len(own)}
	for i := range s.Properties {
		if err := shape.add(s, s.property(i), own); err != nil {
			return err
		}
	}
	for _, l := range lookups {
		if err := l.load(); err != nil {
			return err
		}
	}
	out, err := op.Output(sdk.Out, shape.schema)
	if err != nil {
		return err
	}
	if err := table.Each(rows, func(batch *table.Batch) error {
		shaped, err := shape.apply(batch)
		if err != nil {
			return err
		}
		return out.Write(shaped)
	}); err != nil {
		return err
	}
	for _, l := range lookups {
		if err := l.finish(op.Log(), shape.rows); err != nil {
			return err
		}
	}
	return nil
}

// lookups returns the tables that some source names, and the expressions of all their keys.
func (s *settings) lookups(info sdk.Info) (lookups []*lookup, expressions []string) {
	for i := range s.Properties {
		handle, _ := s.split(s.Properties[i].source(), info)
		if handle == "" || findLookup(lookups, handle) != nil {
			continue
		}
		l := &lookup{handle: handle, keys: slices.Sorted(maps.Keys(s.Match[handle])), firstExpression: len(expressions)}
		for _, key := range l.keys {
			expressions = append(expressions, s.Match[handle][key])
		}
		lookups = append(lookups, l)
	}
	return lookups, expressions
}
