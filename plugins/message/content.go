package message

import (
	"context"
	"fmt"
	"html"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const rowsListed, cellCharacters = 20, 1000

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
func (s *settings) listing(run sdk.Run, c content, row int) string {
	if s.perRow() {
		c.tables = []*table.Batch{c.rows.Slice(row, row+1)}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s, run %s\n", run.Workflow, run.ID)
	listed := 0
	for _, t := range c.tables {
		for row := 0; row < t.Len() && listed < rowsListed; row, listed = row+1, listed+1 {
			text.WriteByte('\n')
			for i, field := range t.Schema() {
				fmt.Fprintf(&text, "%s: %.*s\n", field.Name, cellCharacters, t.Column(i).Value(row).String())
			}
		}
	}
	if more := c.count() - listed; more > 0 {
		fmt.Fprintf(&text, "\nand %d more rows\n", more)
	}
	if s.Email == nil {
		return html.EscapeString(text.String())
	}
	return text.String()
}
