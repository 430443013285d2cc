package csv

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// FuzzSyntaxes holds cells that are written in any syntax to read as they do in RFC 4180.
func FuzzSyntaxes(f *testing.F) {
	for shape := range uint8(16) {
		f.Add(`"a" \`, "b, 'c'\r\n# d", shape)
		f.Add(`"a`, `5" \"`, shape)
	}
	asText := cell.Rules{Types: map[string]table.Type{"a": table.Text, "b": table.Text}}
	f.Fuzz(func(t *testing.T, first, second string, shape uint8) {
		if !utf8.ValidString(first + " " + second) {
			return
		}
		read := func(how Syntax, row string) string {
			file := commas("a,b\n" + row + row)
			file.Dialect = Dialect{Delimiter: ',', Syntax: how, Layout: layout.Options{SkipRows: new(0), SkipFooter: new(0), HeaderRows: 1, RepeatedHeaders: "keep"}}
			rows, err := load(file, asText, int(shape>>4))
			if err != nil {
				t.Fatalf("%q: %v", row, err)
			}
			return sdktest.Format(rows)
		}
		quote, between, end := `"`, ",", "\n"
		how := Syntax{TrimSpaces: new(shape&1 != 0)}
		if *how.TrimSpaces {
			between = " , "
		}
		if shape&2 != 0 {
			quote = "'"
		}
		escaper := strings.NewReplacer(quote, quote+quote)
		how.Quote = &quote
		if shape&4 != 0 {
			how.Escape, escaper = "backslash", strings.NewReplacer(quote, `\`+quote, `\`, `\\`)
		}
		if shape&8 != 0 {
			how.Comment, end = "#", "\r\n# it's \"open\r\n"
		}
		plain := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
		want := read(Syntax{TrimSpaces: new(false)}, plain(first)+","+plain(second)+"\n")
		if got := read(how, quote+escaper.Replace(first)+quote+between+quote+escaper.Replace(second)+quote+end); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		if first == "" || second == "" || strings.ContainsAny(first+second, ",\r\n") {
			return
		}
		if got := read(Syntax{Quote: new("none"), TrimSpaces: new(false)}, first+","+second+"\n"); got != want {
			t.Fatalf("without quotes, got %s, want %s", got, want)
		}
	})
}

func TestRowsKeepTheirLinesAmongThoseThatAreLeftOut(t *testing.T) {
	file := commas("Key:, 1\n\na, b\n, [m]\n\"x\ny\", 1\n# c\na, b\nz, 2\n\"\\\"w\\\"\", 3\nTotal, 6\n")
	file.Comment = "#"
	rows, err := Survey(t.Context(), []File{file}, cell.Rules{}, quiet)
	if err != nil {
		t.Fatal(err)
	}
	var lines []int64
	cited := map[int64]int64{}
	rows.Cite = func(_ int, row, line int64) { cited[int64(len(lines))+row] = line }
	err = rows.Read(t.Context(), func(_ int, batch *table.Batch) error {
		for range batch.Len() {
			line, ok := cited[int64(len(lines))]
			if !ok {
				line = lines[len(lines)-1] + 1
			}
			lines = append(lines, line)
		}
		return nil
	})
	if want := []int64{5, 9, 10}; err != nil || !slices.Equal(lines, want) {
		t.Errorf("got %v, %v, want %v", lines, err, want)
	}
}
