package message

import (
	"context"
	"fmt"

	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	rowsListed, cellCharacters = 20, 1000
	listingBytes               = mostCharacters - 100 // leaves room for the count of the rest
)

// content is what a message is about.
type content struct {
	rows *table.Batch
	// tables are the row set or, for a node that has none, its wires.
	tables []*table.Batch
}

func readContent(ctx context.Context, op sdk.Op) (c content, err error) {
	if c.rows, err = whole(op.Rows(ctx)); err != nil || op.Info().HasRows {
		c.tables = []*table.Batch{c.rows}
		return c, err
	}
	for _, handle := range op.Info().Handles() {
		wire, err := whole(op.Table(ctx, handle))
		if err != nil {
			return c, err
		}
		c.tables = append(c.tables, wire)
	}
	return c, nil
}

func whole(reader table.Reader, err error) (*table.Batch, error) {
	if err != nil {
		return nil, err
	}
	return table.ReadAll(reader)
}

func (c content) count() (rows int) {
	for _, t := range c.tables {
		rows += t.Len()
	}
	return rows
}

// listing is the text of a message that has no template, which suits the row of an error port.
func (s *settings) listing(run sdk.Run, c content, own group) string {
	if s.perRow() {
		c.tables = []*table.Batch{own.rows}
	}
	escape := func(text string) string { return defuse(markValue(text)) }
	if s.Email != nil {
		escape = func(text string) string { return text }
	}
	text, listed := escape(fmt.Sprintf("%s, run %s\n", run.Workflow, run.ID)), 0
	for _, t := range c.tables {
		for row := 0; row < t.Len() && listed < rowsListed; row, listed = row+1, listed+1 {
			// An alert must not fail for its length.
			entry := escape(listRow(t, row))
			if s.Email == nil && len(text)+len(entry) > listingBytes {
				break
			}
			text += entry
		}
	}
	if more := c.count() - listed; more > 0 {
		text += fmt.Sprintf("\nand %d more rows\n", more)
	}
	return text
}

func listRow(t *table.Batch, row int) string {
	text := []byte("\n")
	for i, field := range t.Schema() {
		cell := excerpt.CutCharacters(t.Column(i).Value(row).String(), cellCharacters)
		text = fmt.Appendf(text, "%s: %s\n", field.Name, cell)
	}
	return string(text)
}
