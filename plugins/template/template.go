// Package template is the node that writes text from a Jinja template.
package template

import (
	"context"
	"slices"
	"strings"

	"github.com/weft/weft/plugins/internal/jinja"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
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

func (s *settings) source() jinja.Source {
	return jinja.Source{Setting: []string{"template"}, Text: s.Template, PerRow: s.perRow(), EscapeHTML: s.Escape == "html"}
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	problems := s.source().Check(info)
	if strings.TrimSpace(s.Column) == "" {
		problems = append(problems, sdk.Problem{Place: sdk.At("column"), Message: "column cannot be empty"})
	}
	return append(problems, jinja.CheckPer(s.perRow(), info)...)
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	t, err := s.source().Open(ctx, op)
	if err != nil {
		return err
	}
	if !t.Reads("inputs") {
		op.ReleaseTables()
	}
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	if t.Reads("rows") {
		whole, err := table.ReadAll(rows)
		if err != nil {
			return err
		}
		t.SetRows(whole)
		rows = table.NewReader(whole.Schema(), whole)
	}
	if s.perRow() {
		return s.renderRows(op, t, rows)
	}
	text, err := t.Render()
	if err != nil {
		return err
	}
	return sdk.WriteBatch(op, sdk.Out, table.Record{{Name: s.Column, Value: table.TextValue(text)}}.Batch())
}

func (s *settings) renderRows(op sdk.Op, t jinja.Template, rows table.Reader) error {
	schema := slices.Clone(rows.Schema())
	at := schema.Find(s.Column)
	if at < 0 {
		at, schema = len(schema), append(schema, table.Field{Name: s.Column})
	}
	schema[at].Type = table.Text
	out, err := op.Output(sdk.Out, schema)
	if err != nil {
		return err
	}
	return table.Each(rows, func(batch *table.Batch) error {
		// Texts may be far larger than their rows, so a batch is handed on in parts.
		for start, end := 0, 0; start < batch.Len(); start = end {
			texts := table.NewBuilder(table.Text, 0)
			for size := 0; end < batch.Len() && size < table.BatchBytes; end++ {
				text, err := t.RenderRow(batch, end)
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
