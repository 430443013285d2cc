// Package jinja renders the Jinja templates of nodes.
//
// gonja only parses the template. Its evaluator has no exact decimals, reaches Go methods, and passes over undefined
// names in places such as a loop's condition; and its methods of text, such as count and split, give wrong answers.
package jinja

import (
	"context"
	"slices"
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

// Source is a setting that holds a template.
type Source struct {
	Setting    []string // its path
	Text       string
	PerRow     bool // it also sees row
	EscapeHTML bool
	// Escape, if set, takes the place of HTML's escaping, for a text in another markup.
	Escape func(string) string
}

// Check returns the mistakes that can be seen without any rows.
func (s Source) Check(info sdk.Info) []sdk.Problem {
	p, problems := compile(s, info)
	if p != nil && p.reads["rows"] && !p.bound["rows"] && !info.HasRows && !s.PerRow {
		problems = append(problems, sdk.Problem{Place: sdk.At(s.Setting...), Message: "rows is always empty here", Hint: "read inputs.HANDLE, " + rowsHint})
	}
	return problems
}

const rowsHint = `give it one wire, or build its rows with merge = 'appendRows(inputs().prop("HANDLE"))'`

// CheckPer is for a node that has the setting per.
func CheckPer(perRow bool, info sdk.Info) []sdk.Problem {
	if perRow && !info.HasRows {
		return []sdk.Problem{{Place: sdk.At("per"), Message: `per = "row" would give nothing, since this node starts with no rows`, Hint: rowsHint}}
	}
	return nil
}

// Template is a source that is ready to render, for one goroutine.
type Template struct{ r *renderer }

// Open compiles a source for a running operation.
func (s Source) Open(ctx context.Context, op sdk.Op) (Template, error) {
	p, problems := compile(s, op.Info())
	if p == nil {
		return Template{}, &sdk.Failure{Place: problems[0].Place, Code: codeTemplate, Message: problems[0].Message}
	}
	return Template{newRenderer(ctx, op, p)}, nil
}

// Reads reports whether the template uses a name, such as rows or inputs.
func (t Template) Reads(name string) bool { return t.r.program.reads[name] }

// SetRows gives it the whole row set, which it needs if it reads rows.
func (t Template) SetRows(whole *table.Batch) { t.r.globals.set("rows", t.r.hold(whole)) }

// Render gives the text for the whole table.
func (t Template) Render() (string, error) { return t.r.render(nil) }

// RenderRow gives the text for the next row.
func (t Template) RenderRow(batch *table.Batch, index int) (string, error) {
	t.r.rowNumber++
	return t.r.render(&row{batch, index})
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
