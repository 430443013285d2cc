package main

import (
	"context"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var fixedWidthType = sdk.Define[fixedWidth](sdk.Spec{
	Type: "fixed-width", Role: sdk.Source, Help: "Reads a UTF-8 file whose columns have fixed widths, as text.",
	Example: sdk.Example{
		Settings: "path = \"day.txt\"\n" + `columns = [{ name = "ref", width = 4 }, { name = "payee", width = 6 }]`,
		Files:    map[string]string{"day.txt": "P1  Ines  \nP2  Jon   \n"},
	},
})

type fixedWidth struct {
	Path    string `required:"true" help:"The file, which is read whole."`
	Columns []struct {
		Name  string `required:"true"`
		Width int    `required:"true" min:"1" help:"In characters."`
	} `required:"true" help:"The columns, from left to right."`
	OnlyNew bool `help:"Give only the lines that were added since the last successful run."`
}

func (f *fixedWidth) Run(ctx context.Context, op sdk.Op) error {
	content, err := os.ReadFile(op.Info().Path(f.Path))
	if err != nil {
		return &sdk.Failure{Place: sdk.At("path"), Code: "io", Message: err.Error()}
	}
	var rows sdk.Collector
	defer rows.Close()
	for _, column := range f.Columns {
		rows.Declare(table.Schema{{Name: column.Name, Type: table.Text}})
	}
	var seen, number, done int64
	if cursor, ok := op.Info().State.Get("lines"); ok && f.OnlyNew {
		seen = cursor.Int()
	}
	for line := range strings.Lines(string(content)) {
		if number, done = number+1, done+int64(len(line)); number <= seen {
			continue
		}
		record, ok := f.cut(strings.TrimRight(line, "\r\n"))
		if !ok {
			return sdk.Failf("badInput", "%s:%d: the line is not UTF-8, or not as wide as the columns", f.Path, number)
		}
		if err := rows.Add(record); err != nil {
			return err
		}
		op.Progress(done, int64(len(content)))
	}
	if number < seen {
		return sdk.Failf("badInput", "%s is shorter than it was; if it is a new file, run weft reset", f.Path)
	}
	if f.OnlyNew {
		op.Log().Info("read the new lines", "after", seen)
		if err := op.SaveState(table.Record{{Name: "lines", Value: table.IntValue(number)}}); err != nil {
			return err
		}
	}
	return rows.Emit(ctx, op, sdk.Out)
}

func (f *fixedWidth) cut(line string) (record table.Record, ok bool) {
	rest := []rune(line)
	for _, column := range f.Columns {
		if len(rest) < column.Width {
			return nil, false
		}
		record = append(record, table.Named{Name: column.Name, Value: table.TextValue(strings.TrimSpace(string(rest[:column.Width])))})
		rest = rest[column.Width:]
	}
	return record, len(rest) == 0 && utf8.ValidString(line)
}
