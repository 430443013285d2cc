package csv

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// FuzzDetection holds any file to give one table or a worded failure, wherever chunks are cut.
func FuzzDetection(f *testing.F) {
	for _, seed := range []string{
		"sep=;\nTitle;\na;b\n1.234,5;25.03.2026\n", "T\n\n\"a\"|\"b\"\r\n1/2/2026|x\r\nEnd", "a\tb\n\xe9\t1 234,5\n", "\xff\xfea\x00;\x00b\x00", "a;b\n12.500;1,5e3",
		"a;b;c;d;e\n\n\n1,5;;;;2,5\n\n", "# x, y\nKey:,1\n\na,b,c\n,[m],(s)\nx,1,2\na,b,c\ny,3,4\nTotal,4,6\n\x1a",
		"a, b,\n1, \"x\\\"y\"\n", "a\tb\n1\t\"x\n2\ty\"\n3\t\"z\" z\n", "a,b,\n,c,d\n'x',1,2\nSum,1\n",
	} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(0xf8))
	}
	f.Fuzz(func(t *testing.T, text string, options uint8) {
		outcome := func(size int) string {
			file := commas(text)
			for bit, set := range []func(){
				func() { file.Layout.Header = new(false) }, func() { file.Layout.SkipFooter = new(1) }, func() { file.Layout.SkipRows = new(1) },
				func() { file.Layout.HeaderRows = 2 }, func() { file.ShortRows = "pad" }, func() { file.Comment = "#" },
				func() { file.Quote = new("'") }, func() { file.TrimSpaces = new(true) },
			} {
				if options>>bit&1 != 0 {
					set()
				}
			}
			var batch *table.Batch
			var err error
			if file.Source, err = file.AsText("", nil); err == nil {
				batch, err = load(file, cell.Rules{}, size)
			}
			if failure, worded := errors.AsType[*sdk.Failure](err); worded && failure.Code == "badInput" {
				return "failed"
			} else if err != nil {
				t.Fatal(err)
			}
			return sdktest.Format(batch)
		}
		if whole, cut := outcome(0), outcome(3); whole != cut {
			t.Fatalf("whole:\n%s\ncut:\n%s", whole, cut)
		}
	})
}

// FuzzWrittenText holds detection to leave alone what the writer wrote.
func FuzzWrittenText(f *testing.F) {
	f.Add("note\x1fx;y\x1fz;w", uint8(0))
	f.Add("n\x1f \x1f\x1f\x1fx\x1fz;", uint8(1))
	f.Add("a;b\x1fc\x1fd;e\x1ff\ng;h\ni;j", uint8(1))
	f.Fuzz(func(t *testing.T, joined string, shape uint8) {
		cells, width := strings.Split(joined, "\x1f"), 1+int(shape%3)
		if !utf8.ValidString(joined) || strings.Contains(cells[0], "#") || strings.ContainsAny(joined, "\x00\x1a") || len(cells) < 2*width {
			return
		}
		rules, count := cell.Rules{Types: map[string]table.Type{}}, len(cells)/width-1
		schema, columns := make(table.Schema, width), make([]*table.Column, width)
		for c := range width {
			schema[c] = table.Field{Name: cells[c] + string(rune('a'+c)), Type: table.Text}
			rules.Types[schema[c].Name] = table.Text
			texts := table.NewBuilder(table.Text, count)
			for row := range count {
				texts.Append(table.TextValue(cells[(row+1)*width+c]))
			}
			columns[c] = texts.Finish()
		}
		rows := table.NewBatch(schema, columns, count)
		var written strings.Builder
		if _, err := Write(t.Context(), &written, table.NewReader(schema, rows), Options{Delimiter: ','}, quiet); err != nil {
			t.Fatal(err)
		}
		// Text may well spell a total, a row of units or the header.
		file := commas(written.String())
		file.TrimSpaces, file.Layout = new(false), layout.Options{HeaderRows: 1, SkipFooter: new(0), RepeatedHeaders: "keep"}
		if back, err := load(file, rules, 0); err != nil || sdktest.Format(back) != sdktest.Format(rows) {
			t.Fatalf("%q reads back as %v, %v", written.String(), back, err)
		}
	})
}
