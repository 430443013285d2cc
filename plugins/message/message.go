// Package message is the message node: it sends an email, or posts to a webhook in Slack's shape.
package message

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/plugins/internal/jinja"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "message", Role: sdk.Sink, ReadsTables: true, RowsOptional: true,
		Help: "Sends an email, or posts to a Slack-style webhook. With no rows it sends nothing.",
		Example: sdk.Example{Settings: `webhook = "${secrets.SLACK_URL}"
text = "{{ rows | length }} breaks on {{ run.date }}"`},
	})
}

type settings struct {
	Email   *email `help:"The server and the addresses, to send an email."`
	Webhook string `help:"The URL, to post {\"text\": …} to."`

	Subject string       `code:"jinja" help:"An email's subject, as a template. By default the workflow and the date."`
	Text    string       `code:"jinja" help:"The text, as a template that sees inputs, rows, params and run. By default the first rows are listed."`
	HTML    string       `name:"html" code:"jinja" help:"An email's HTML, as a template whose values are escaped."`
	Attach  []attachment `help:"Tables, or files that the run has written, to attach to an email."`

	Per         string   `default:"table" enum:"table,row,group" help:"table sends one message. row sends one for each row, which the templates see as row. group sends one for each group, whose rows they see as rows, and the first as row."`
	GroupBy     []string `help:"With per = \"group\": the columns whose values make a group."`
	MaxMessages int      `default:"100" min:"1" help:"With more rows or groups to send for than this, the node fails before it sends any."`
	SendEmpty   bool     `help:"Send the one message even if there are no rows."`
	web.Settings
}

// letter is one message, ready to go.
type letter struct {
	group
	subject, text, html string
	to                  string // from the row
	files               []file
}

// channel has done all that could fail without an effect.
type channel interface {
	send(ctx context.Context, i int) error
	close()
}

// perRow means that each message has a row of its own, or several.
func (s *settings) perRow() bool { return s.Per != "table" }

func (s *settings) sources() []jinja.Source {
	text := jinja.Source{Setting: []string{"text"}, Text: s.Text, PerRow: s.perRow()}
	if s.Email == nil {
		text.Escape = markValue
	}
	return []jinja.Source{
		{Setting: []string{"subject"}, Text: cmp.Or(s.Subject, "{{ run.workflow }}, {{ run.date }}"), PerRow: s.perRow()},
		text,
		{Setting: []string{"html"}, Text: s.HTML, PerRow: s.perRow(), EscapeHTML: true},
	}
}

func (s *settings) Check(info sdk.Info) (problems []sdk.Problem) {
	switch {
	case (s.Email == nil) == (s.Webhook == ""):
		problems = []sdk.Problem{{Message: "a message needs either email or webhook", Hint: "for both, use two nodes"}}
	case s.Email != nil:
		problems = append(s.Email.check(s.perRow()), s.checkAttachments(info)...)
		if s.Headers != nil || s.RatePerSecond > 0 {
			problems = append(problems, sdk.Problem{Place: sdk.At("email"), Message: "headers and ratePerSecond are only for a webhook", Hint: "remove them"})
		}
	case s.Subject != "" || s.HTML != "" || s.Attach != nil:
		problems = []sdk.Problem{{Place: sdk.At("webhook"), Message: "a webhook takes only text, so no subject, html or attach"}}
	default:
		problems = s.Settings.Check("webhook", s.Webhook)
	}
	if len(info.Wires) == 0 && !info.HasRows && !s.SendEmpty {
		problems = append(problems, sdk.Problem{Message: "this message has no wire, so it would never be sent", Hint: "give it one, or set sendEmpty = true"})
	}
	if (s.Per == "group") != (len(s.GroupBy) > 0) {
		problems = append(problems, sdk.Problem{Place: sdk.At("per"), Message: `per = "group" and groupBy go together`, Hint: `such as per = "group" and groupBy = ["customer"]`})
	}
	for _, source := range s.sources() {
		problems = append(problems, source.Check(info)...)
	}
	return append(problems, jinja.CheckPer(s.perRow(), info)...)
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	content, err := readContent(ctx, op)
	if err != nil {
		return err
	}
	count := content.count()
	if count == 0 && (s.perRow() || !s.SendEmpty) {
		op.Log().Info("there are no rows, so nothing is sent")
		return sdk.WriteReceipt(op, 0, s.target())
	}
	letters, err := s.write(ctx, op, content)
	if err != nil {
		return err
	}
	out, err := s.open(ctx, op, content, letters)
	if err != nil {
		return err
	}
	defer out.close()
	if err := op.Permit(ctx, sdk.Unrepeatable); err != nil {
		return err
	}
	for i := range letters {
		if err := out.send(ctx, i); err != nil && s.perRow() {
			return fmt.Errorf("%s: %w; the %d before it were sent", letters[i].name, err, i)
		} else if err != nil {
			return err
		}
	}
	return sdk.WriteReceipt(op, int64(count), s.target())
}

func (s *settings) open(ctx context.Context, op sdk.Op, content content, letters []letter) (channel, error) {
	if s.Email == nil {
		return s.openWebhook(op, letters)
	}
	if err := s.attach(ctx, op, content.rows, letters); err != nil {
		return nil, err
	}
	return s.Email.open(ctx, letters, s.RequestTimeout)
}

func (s *settings) target() string {
	if s.Email != nil {
		return s.Email.target()
	}
	if address, err := web.ParseURL(s.Webhook); err == nil {
		return address.Host // the rest is its secret
	}
	return ""
}

// render returns a template's text for each letter.
func (s *settings) render(ctx context.Context, op sdk.Op, source jinja.Source, rowSet *table.Batch, letters []letter) ([]string, error) {
	template, err := source.Open(ctx, op)
	if err != nil {
		return nil, err
	}
	template.SetRows(rowSet)
	texts := make([]string, len(letters))
	for i := 0; i < len(texts) && err == nil; i++ {
		if s.Per == "group" {
			template.SetRows(letters[i].rows)
		}
		if s.perRow() {
			texts[i], err = template.RenderRow(letters[i].rows, 0)
		} else {
			texts[i], err = template.Render()
		}
	}
	return texts, err
}

func (s *settings) write(ctx context.Context, op sdk.Op, content content) ([]letter, error) {
	groups, err := s.groups(content.rows)
	if err != nil {
		return nil, err
	}
	letters := make([]letter, len(groups))
	for i := range letters {
		letters[i].group = groups[i]
	}
	for part, source := range s.sources() {
		texts, err := s.render(ctx, op, source, content.rows, letters)
		if err != nil {
			return nil, err
		}
		for i, text := range texts {
			l := &letters[i]
			*[]*string{&l.subject, &l.text, &l.html}[part] = text
		}
	}
	for i := range letters {
		if s.Text == "" && s.HTML == "" {
			letters[i].text = s.listing(op.Info().Run, content, groups[i])
		}
	}
	return letters, s.address(letters)
}
