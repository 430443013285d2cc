// Package template is the node that writes text from a Jinja template.
//
// gonja parses the template, and supplies the filters and methods that work on text. The tree is evaluated here,
// because gonja's evaluator has no exact decimals, reaches Go methods, and passes over undefined names in places
// such as a loop's condition and map(attribute=…).
package template

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The failure codes.
const (
	codeTemplate = "template"
	codeTooLarge = "tooLarge"
	codeTimeout  = "timeout"
)

// Type returns the node type "template".
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "template", ReadsTables: true, RowsOptional: true,
		Help:    "Writes text from a Jinja template: one text for the whole table, or one for each row.",
		Example: sdk.Example{Settings: "template = \"Dear {{ row.name }}\"\nper = \"row\"", Rows: `[{"name": "Ines", "age": 41}, {"name": "Jon", "age": 29}]`},
	})
}

type settings struct {
	Template string `required:"true" code:"jinja" help:"The Jinja template. It sees inputs, rows, params and run."`
	Per      string `default:"table" enum:"table,row" help:"table gives one row. row adds a column to each row, which the template sees as row."`
	Column   string `default:"text" help:"The name of the result's column."`
	Escape   string `default:"none" enum:"none,html" help:"html escapes every value that is printed."`
}

func (s *settings) perRow() bool { return s.Per == "row" }

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	p, problems := compile(s, info)
	if strings.TrimSpace(s.Column) == "" {
		problems = append(problems, sdk.Problem{Place: sdk.At("column"), Message: "column cannot be empty"})
	}
	const hint = `give it one wire, or build its rows with merge = 'appendRows(inputs().prop("HANDLE"))'`
	switch {
	case info.HasRows:
	case s.perRow():
		problems = append(problems, sdk.Problem{Place: sdk.At("per"), Message: `per = "row" would give nothing, since this node starts with no rows`, Hint: hint})
	case p != nil && p.reads["rows"]:
		problems = append(problems, sdk.Problem{Place: sdk.At("template"), Message: "rows is always empty here", Hint: "read inputs.HANDLE, " + hint, Warning: true})
	}
	return problems
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	p, problems := compile(s, op.Info())
	if p == nil {
		return &sdk.Failure{Place: problems[0].Place, Code: codeTemplate, Message: problems[0].Message}
	}
	if !p.reads["inputs"] {
		op.ReleaseTables()
	}
	r := newRenderer(ctx, op, p)
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	if p.reads["rows"] {
		whole, err := table.ReadAll(rows)
		if err != nil {
			return err
		}
		r.globals.set("rows", r.hold(whole))
		rows = table.NewReader(whole.Schema(), whole)
	}
	if s.perRow() {
		return s.renderRows(r, rows)
	}
	text, err := r.render(nil)
	if err != nil {
		return err
	}
	return sdk.WriteBatch(op, sdk.Out, table.Record{{Name: s.Column, Value: table.TextValue(text)}}.Batch())
}

func (s *settings) renderRows(r *renderer, rows table.Reader) error {
	schema := slices.Clone(rows.Schema())
	at := schema.Find(s.Column)
	if at < 0 {
		at, schema = len(schema), append(schema, table.Field{Name: s.Column})
	}
	schema[at].Type = table.Text
	out, err := r.op.Output(sdk.Out, schema)
	if err != nil {
		return err
	}
	return table.Each(rows, func(batch *table.Batch) error {
		// Texts may be far larger than their rows, so a batch is handed on in parts.
		for start, end := 0, 0; start < batch.Len(); start = end {
			texts := table.NewBuilder(table.Text, 0)
			for size := 0; end < batch.Len() && size < table.BatchBytes; end++ {
				r.rowNumber++
				text, err := r.render(&row{batch, end})
				if err != nil {
					return err
				}
				texts.Append(table.TextValue(text))
				size += len(text)
			}
			part, columns := batch.Slice(start, end), make([]*table.Column, len(schema))
			copy(columns, part.Columns())
			columns[at] = texts.Finish()
			if err := out.Write(part.WithColumns(schema, columns)); err != nil {
				return err
			}
		}
		return nil
	})
}

func runFields(run sdk.Run) table.Record {
	return table.Record{
		{Name: "id", Value: table.TextValue(run.ID)}, {Name: "workflow", Value: table.TextValue(run.Workflow)},
		{Name: "date", Value: table.DateValue(run.ScheduledAt)}, {Name: "scheduledAt", Value: table.TimestampValue(run.ScheduledAt)},
		{Name: "lastSuccessAt", Value: table.TimestampValue(run.LastSuccessAt)},
	}
}

// inputs holds the named tables. A wire is read only once its table is touched.
type inputs struct {
	r      *renderer
	tables map[string]*list
}

func (n *inputs) keys() []string { return n.r.op.Info().Handles() }

func (n *inputs) get(handle string) (value, bool) {
	if n.tables[handle] == nil {
		if !slices.Contains(n.keys(), handle) {
			return nil, false
		}
		started := time.Now()
		reader, err := n.r.op.Table(n.r.ctx, handle)
		var whole *table.Batch
		if err == nil {
			whole, err = table.ReadAll(reader)
		}
		if err != nil {
			panic(unreadable{err})
		}
		n.tables[handle] = n.r.hold(whole)
		n.r.waited += time.Since(started)
	}
	return n.tables[handle], true
}
