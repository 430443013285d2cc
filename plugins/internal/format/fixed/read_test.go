package fixed

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

func FuzzCellsHoldTheirWholeLine(f *testing.F) {
	f.Add("a  b\n---\n\f1  Łó\r\n2  Bo\r\x1a", uint8(2), uint8(3), uint8(0))
	f.Add("äb1\nabc2\n", uint8(2), uint8(0), uint8(1))
	f.Fuzz(func(t *testing.T, text string, first, second, footer uint8) {
		file := File{
			Source: input.Text("t.txt", "\n\n"+text), Fields: []Field{{"a", int(first) + 1}, {"b", int(second) + 1}},
			SkipFooter: int(footer % 3), Log: slog.New(slog.DiscardHandler),
		}
		lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace("\n\n"+text), "\n")
		ink := func(text string) string {
			return strings.Join(strings.Fields(strings.ReplaceAll(text, "\x1a", "")), "")
		}
		var sink Sink = func(line int64, cells []string) error {
			if ink(strings.Join(cells, "")) != ink(lines[line-1]) || utf8.RuneCountInString(cells[0]) > int(first)+1 || !utf8.ValidString(cells[0]) {
				t.Fatalf("%q gave %q", lines[line-1], cells)
			}
			return nil
		}
		if err := file.Locate(file.Read(t.Context(), func() Sink { return sink })); err != nil {
			if _, worded := errors.AsType[*sdk.Failure](err); !worded {
				t.Fatal(err)
			}
		}
	})
}
