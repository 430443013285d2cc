// Package loadfile is the load-file node: it reads a CSV, TSV, JSON or JSONL file, or all that a glob matches,
// as one table.
package loadfile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "load-file", Role: sdk.Source,
		Help:    "Reads a CSV, TSV, JSON or JSONL file, or every file that a glob matches, as one table.",
		Example: sdk.Example{Settings: `path = "people.csv"`, Files: map[string]string{"people.csv": "name,age\nInes,41\n"}},
	})
}

type settings struct {
	Path string `help:"A file or a glob, from the workflow's folder." required:"true"`
	format.Settings
	FileColumn string            `help:"The name of a column to add, which holds each row's file name."`
	Types      map[string]string `help:"Types for columns, in place of those that their values suggest."`
	Nulls      []string          `help:"The texts that mean null, such as NA."`
}

var typeNames = []string{"bool", "int", "decimal", "float", "text", "date", "timestamp", "bytes", "json"}

func (s *settings) Check(sdk.Info) []sdk.Problem {
	_, problems := s.rules()
	if s.Path == "" {
		return append(problems, sdk.Problem{Place: sdk.At("path"), Message: "path names no file"})
	}
	known := s.Settings
	if isPattern(cmp.Or(filepath.Ext(s.Path), filepath.Base(s.Path))) {
		// Only the files that match can tell their formats.
		known.Format = cmp.Or(known.Format, format.CSV)
	}
	if _, problem := known.Choose(s.Path); problem != nil {
		problems = append(problems, *problem)
	}
	return problems
}

func (s *settings) rules() (rules cell.Rules, problems []sdk.Problem) {
	rules = cell.Rules{Types: map[string]table.Type{}, Nulls: s.Nulls}
	for _, column := range slices.Sorted(maps.Keys(s.Types)) {
		name := s.Types[column]
		if typ, err := table.ParseType(name); err == nil && slices.Contains(typeNames, name) {
			rules.Types[column] = typ
			continue
		}
		problems = append(problems, sdk.Problem{
			Place: sdk.At("types", column), Message: fmt.Sprintf("a column cannot be read as %q", name),
			Hint: suggest.Hint(name, "the types", typeNames),
		})
	}
	return rules, problems
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	rules, problems := s.rules()
	if len(problems) > 0 {
		return format.Failure(&problems[0])
	}
	files, err := find(ctx, op.Info(), s.Path)
	if err != nil {
		return err
	}
	for _, f := range files {
		var problem *sdk.Problem
		if f.Choice, problem = s.Choose(f.path); problem != nil {
			return format.Failure(problem)
		}
		if f.Delimited() != files[0].Delimited() {
			return sdk.Failf("badInput", "%s and %s cannot be read together; load CSV and JSON in two nodes, and union them", files[0].shown, f.shown)
		}
	}
	if files[0].Delimited() {
		err = s.loadCSV(ctx, op, files, rules)
	} else {
		err = s.loadJSON(ctx, op, files, rules)
	}
	if err != nil {
		// A file that is being written looks malformed, and that would be the wrong thing to report.
		for _, f := range files {
			if f.changed() {
				return f.source().Changed()
			}
		}
	}
	return err
}

func (s *settings) loadCSV(ctx context.Context, op sdk.Op, files []*file, rules cell.Rules) error {
	sources := make([]csv.File, len(files))
	for i, f := range files {
		sources[i] = csv.File{Source: f.source(), Dialect: f.Dialect}
	}
	rows, err := csv.Survey(ctx, sources, rules, op.Log())
	if err != nil {
		return err
	}
	schema := rows.Schema()
	if s.FileColumn != "" {
		if err := s.checkFileColumn(schema); err != nil {
			return err
		}
		schema = append(slices.Clip(schema), table.Field{Name: s.FileColumn, Type: table.Text})
	}
	out, err := op.Output(sdk.Out, schema)
	if err != nil {
		return err
	}
	done, total := int64(0), rows.Rows()
	return rows.Read(ctx, func(i int, batch *table.Batch) error {
		done += int64(batch.Len())
		op.Progress(done, total)
		if s.FileColumn != "" {
			names := table.Repeat(table.TextValue(files[i].name), batch.Len())
			batch = batch.WithColumns(schema, append(slices.Clip(batch.Columns()), names))
		}
		return out.Write(batch)
	})
}

func (s *settings) checkFileColumn(columns table.Schema) error {
	at := columns.Find(s.FileColumn)
	if s.FileColumn == "" || at < 0 {
		return nil
	}
	failure := sdk.Failf("badInput", "%s already has a column %q; give fileColumn another name", s.Path, columns[at].Name)
	failure.Place = sdk.At("fileColumn")
	return failure
}
