package format

import (
	"context"
	"fmt"
	"strconv"

	"github.com/weft/weft/plugins/internal/format/fixed"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type width struct {
	Name  string `help:"The column's name. Without one, these characters are left out."`
	Width int    `help:"How many characters it takes." required:"true" min:"1"`
}

// fixedWidths is text in which each column takes the same characters of every line.
type fixedWidths struct{}

func (fixedWidths) isText() bool { return true }

func (fixedWidths) readsWith(r *Reading) ([]string, *sdk.Problem) {
	applying := []string{"widths", "header", "skipRows", "skipFooter"}
	var columns table.Schema
	for i, w := range r.Widths {
		if w.Name != "" && columns.Find(w.Name) >= 0 {
			return applying, &sdk.Problem{Place: sdk.At("widths", strconv.Itoa(i)), Message: fmt.Sprintf("two columns are named %q", w.Name)}
		} else if w.Name != "" {
			columns = append(columns, table.Field{Name: w.Name})
		}
	}
	if len(columns) == 0 {
		return applying, &sdk.Problem{Place: sdk.At("format"), Message: "the format fixed needs widths", Hint: `such as widths = [{ name = "id", width = 4 }]`}
	}
	return applying, nil
}

func (fixedWidths) Read(ctx context.Context, l *Load) error {
	file := fixed.File{SkipRows: l.SkipRows, SkipFooter: l.FooterLines(), NoHeader: l.Header != nil && !*l.Header, Nulls: l.Rules.Nulls, Log: l.Op.Log()}
	var columns table.Schema
	for _, w := range l.Widths {
		file.Fields = append(file.Fields, fixed.Field(w))
		if w.Name != "" {
			columns = append(columns, table.Field{Name: w.Name})
		}
	}
	return l.readTranscribed(ctx, new(int), func(text input.Source, fresh func() *transcript) (table.Schema, error) {
		file.Source = text
		return columns, file.Read(ctx, func() fixed.Sink { return fresh().add })
	})
}
