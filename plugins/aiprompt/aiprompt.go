// Package aiprompt is the ai-prompt node: it asks a model, over OpenAI's chat API, about a table or each of its rows.
package aiprompt

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/plugins/internal/jinja"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "ai-prompt", ReadsTables: true, RowsOptional: true,
		Help: "Asks a model at any OpenAI-compatible endpoint, once for the whole table or once for each row.",
		Example: sdk.Example{Settings: `url = "https://models.example.com/v1"
apiKey = "${secrets.MODEL_KEY}"
model = "small"
per = "row"
prompt = "Which country is the name {{ row.name }} most common in?"
columns = [{ name = "country" }]`},
	})
}

type settings struct {
	URL     string       `name:"url" required:"true" help:"The API's base, before /chat/completions."`
	APIKey  string       `name:"apiKey" help:"It is sent as a bearer token."`
	Model   string       `required:"true" help:"The model's name."`
	Prompt  string       `required:"true" code:"jinja" help:"A Jinja template. It sees inputs, rows, params and run."`
	System  string       `help:"Instructions that go before the prompt."`
	Options table.Record `help:"Further fields of the request, such as temperature."`

	Per     string   `default:"table" enum:"table,row" help:"table gives one row. row adds the answer to each row, which the prompt sees as row."`
	Escape  string   `default:"none" enum:"none,html" help:"html escapes every value that is printed."`
	Column  string   `default:"text" help:"The column for an answer in prose."`
	Columns []column `help:"Ask for a JSON answer instead, and give its fields as these columns."`
	JSON    string   `name:"json" default:"schema" enum:"schema,object,prompt" help:"How JSON is asked for: by a schema, by JSON mode, or only in words."`

	Concurrency int `default:"4" min:"1" help:"How many requests may be under way at once."`
	MaxRequests int `default:"1000" min:"1" help:"With more rows than this, the node fails before it asks anything."`
	web.Settings
}

type column struct {
	Name        string   `required:"true"`
	Type        string   `default:"text" enum:"text,bool,int,decimal,float,date,timestamp"`
	Description string   `help:"What the model should put there."`
	Enum        []string `help:"The values that it may have."`
}

func (s *settings) perRow() bool { return s.Per == "row" }

func (s *settings) source() jinja.Source {
	return jinja.Source{Setting: []string{"prompt"}, Text: s.Prompt, PerRow: s.perRow(), EscapeHTML: s.Escape == "html"}
}

func (s *settings) columns() (columns []web.Column) {
	for _, c := range s.Columns {
		columns = append(columns, web.Column{Name: c.Name, Path: c.Name, Type: c.Type})
	}
	if columns == nil {
		return []web.Column{{Name: s.Column}}
	}
	return columns
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	_, problems := web.Schema(s.columns())
	problems = append(append(problems, s.Settings.Check("url", s.URL)...), s.source().Check(info)...)
	for _, own := range []string{"model", "messages", "stream"} {
		if _, given := s.Options.Get(own); given {
			problems = append(problems, sdk.Problem{Place: sdk.At("options", own), Message: own + " is the node's to set"})
		}
	}
	return append(problems, jinja.CheckPer(s.perRow(), info)...)
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	// Every prompt is made first, so that a mistake in the last one costs nothing.
	rows, prompts, err := s.render(ctx, op)
	if err != nil {
		return err
	}
	m, err := s.newModel(op)
	if err != nil {
		return err
	}
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	cells, faults := make([][]table.Value, len(prompts)), make([]error, len(prompts))
	var done atomic.Int64
	err = web.Concurrently(ctx, len(prompts), s.Concurrency, func(i int) (err error) {
		cells[i], err = m.ask(ctx, prompts[i])
		op.Progress(done.Add(1), int64(len(prompts)))
		if errors.As(err, new(unusable)) {
			faults[i], err = err, nil
		} else if err != nil && s.perRow() {
			err = fmt.Errorf("row %d: %w", i+1, err)
		}
		return err
	})
	op.Log().Info("asked the model", "requests", done.Load(), "promptTokens", m.promptTokens.Load(), "completionTokens", m.completionTokens.Load())
	if err != nil {
		return err
	}
	return sdk.WriteBatch(op, sdk.Out, raise(op, web.WithAnswers(rows, m.added, cells), faults))
}

// render returns the rows that the answers go with, and a prompt for each.
func (s *settings) render(ctx context.Context, op sdk.Op) (*table.Batch, []string, error) {
	template, err := s.source().Open(ctx, op)
	if err != nil {
		return nil, nil, err
	}
	rows, err := s.readRows(ctx, op, s.perRow() || template.Reads("rows"))
	if err != nil {
		return nil, nil, err
	}
	template.SetRows(rows)
	if !s.perRow() {
		prompt, err := template.Render()
		return table.NewBatch(nil, nil, 1), []string{prompt}, err
	}
	prompts := make([]string, rows.Len())
	for i := 0; i < len(prompts) && err == nil; i++ {
		prompts[i], err = template.RenderRow(rows, i)
	}
	return rows, prompts, err
}

func (s *settings) readRows(ctx context.Context, op sdk.Op, keep bool) (*table.Batch, error) {
	reader, err := op.Rows(ctx)
	if err != nil {
		return nil, err
	}
	var kept []*table.Batch
	count := 0
	if err := table.Each(reader, func(batch *table.Batch) error {
		if count += batch.Len(); keep && (!s.perRow() || count <= s.MaxRequests) {
			kept = append(kept, batch)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	if s.perRow() && count > s.MaxRequests {
		return nil, &sdk.Failure{
			Place: sdk.At("maxRequests"), Code: "maxRequests",
			Message: fmt.Sprintf("%d rows would take more requests than maxRequests, which is %d, so none was sent", count, s.MaxRequests),
			Fields:  table.Record{{Name: "rows", Value: table.IntValue(int64(count))}, {Name: "limit", Value: table.IntValue(int64(s.MaxRequests))}},
		}
	}
	return table.Concat(reader.Schema(), kept...), nil
}

func raise(op sdk.Op, rows *table.Batch, faults []error) *table.Batch {
	if errors.Join(faults...) == nil {
		return rows
	}
	exceptions := make([][]table.Exception, rows.Len())
	copy(exceptions, rows.Exceptions())
	for row, fault := range faults {
		if fault != nil {
			exceptions[row] = append(exceptions[row][:len(exceptions[row]):len(exceptions[row])], op.Raise(table.Error, fault.Error()))
		}
	}
	return rows.WithExceptions(exceptions)
}
