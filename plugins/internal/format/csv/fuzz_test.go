package csv

import (
	stdcsv "encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// FuzzReader holds the cells to encoding/csv's, and the whole result to be the same wherever chunks are cut.
func FuzzReader(f *testing.F) {
	for _, body := range []string{
		"1,2,3\n", "\"a\nb\",\"\"\"\",\r\n\n,,\nx,y,z", "5\" nail,\"a,b\",c\"\"\n", "1,\"open\n", "1,2\n", ",,, ", "\"a\"b,1,2\n", "é,1.50,2026-03-01\r",
		strings.Repeat("\"long, \"\"quoted\"\"\ntext\",é,-12.5\n", 9),
	} {
		f.Add(body, uint8(3))
	}
	asText := cell.Rules{Types: map[string]table.Type{"a": table.Text, "b": table.Text, "c": table.Text}}
	f.Fuzz(func(t *testing.T, body string, size uint8) {
		file := commas("a,b,c\n" + body)
		file.Dialect = Dialect{Delimiter: ',', Syntax: Syntax{Escape: "double", TrimSpaces: new(false)}, Layout: layout.Options{
			SkipRows: new(0), SkipFooter: new(0), HeaderRows: 1, RepeatedHeaders: "keep",
		}}
		outcome := func(size int) string {
			batch, err := load(file, cell.Rules{}, size)
			if err != nil {
				return err.Error()
			}
			return sdktest.Format(batch)
		}
		if whole, cut := outcome(0), outcome(int(size)+1); whole != cut {
			t.Fatalf("whole:\n%s\ncut:\n%s", whole, cut)
		}
		// encoding/csv takes a lone \r for text, and drops the \r of a quoted \r\n.
		if !utf8.ValidString(body) || strings.Contains(body, "\x1a") || strings.Contains(strings.ReplaceAll(body, "\r\n", ""), "\r") {
			return
		}
		batch, err := load(file, asText, int(size)+1)
		want, wantErr := standardRows(body, false)
		if errors.Is(wantErr, stdcsv.ErrBareQuote) && err == nil {
			want, wantErr = standardRows(body, true)
		}
		// Quoted spaces are a value here, but encoding/csv does not tell them from bare ones.
		if err != nil && strings.Contains(body, `"`) && strings.Contains(err.Error(), "the row has") {
			return
		}
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("got %v, but encoding/csv gives %v", err, wantErr)
		}
		if err != nil {
			return
		}
		var got [][]string
		for row := range batch.Len() {
			var cells []string
			for _, column := range batch.Columns() {
				cells = append(cells, strings.ReplaceAll(column.Text(row), "\r\n", "\n"))
			}
			if strings.Join(cells, "") != "" {
				got = append(got, cells)
			}
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// standardRows returns the rows of three fields that are not blank.
func standardRows(body string, bareQuotes bool) (rows [][]string, err error) {
	reader := stdcsv.NewReader(strings.NewReader(body))
	reader.FieldsPerRecord, reader.LazyQuotes = -1, bareQuotes
	for {
		switch row, err := reader.Read(); {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		case strings.Join(row, "") == "", len(row) < 3 && strings.Trim(strings.Join(row, ""), " \t") == "":
		case len(row) < 3 || strings.Trim(strings.Join(row[3:], ""), " \t") != "":
			return nil, stdcsv.ErrFieldCount
		case strings.Join(row[:3], "") != "":
			rows = append(rows, row[:3])
		}
	}
}

// FuzzShortCuts holds the quick ways to classify and parse a cell to the general ones.
func FuzzShortCuts(f *testing.F) {
	for _, seed := range []string{
		"0", "-0", "007", "-", "1.", ".5", "12.500", "-0.125", "12345678", "12345678.12345678", "123456789012345678", "1234567890123456789",
		"1e5", "1E5", "2026-12-31", "0000-01-01", "2024-02-29", "2026-00-10", "2026-13-01", "2026-04-31", "2026-03-01 10:00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const earlier = "2026-01-01T09:30,0.5,"
		ch := &chunk{text: slices.Grow([]byte(earlier+text+"\n"), slack)}
		own := span{int32(len(earlier)), int32(len(earlier) + len(text))}
		want := cell.Classify(text)
		if got := ch.classify([]span{own}); got&^cell.Long != want&^cell.Long || (want&cell.Text == 0 && got&cell.Long < want&cell.Long) {
			t.Fatalf("classified as %b, want %b", got, want)
		}
		for _, first := range []span{{0, 10}, {0, 16}, {17, 20}} {
			if got := ch.classify([]span{first, own}); got.Type() != (want | cell.Classify(ch.cell(first))).Type() {
				t.Fatalf("after %s, classified as %b, want %b", ch.cell(first), got, want)
			}
		}
		if _, fits := cell.Parse(text, want.Type()); !fits {
			t.Fatalf("it does not fit its own type, %s", want.Type())
		}
		for _, typ := range []table.Type{table.Int, table.Decimal, table.Date, table.Timestamp} {
			column, _ := ch.build([]span{own}, typ, &cell.Rules{})
			if value, fits := cell.Parse(text, typ); fits != (column != nil) || (fits && column.Value(0) != value) {
				t.Fatalf("as %s it is %v, want %v", typ, column, value)
			}
		}
	})
}

// FuzzMarks holds the assembly and the portable code to a byte loop, and to each other.
func FuzzMarks(f *testing.F) {
	f.Add([]byte(strings.Repeat("a,\"é\";\r\n\x00\xff\xa2\x8a", 20)), byte(';'))
	f.Fuzz(func(t *testing.T, text []byte, delimiter byte) {
		want := make([]marks, len(text)/blockBytes)
		for at, c := range text[:len(want)*blockBytes] {
			m := &want[at/blockBytes]
			for mask, set := range map[*uint64]bool{
				&m.quotes: c == '"', &m.separators: c == delimiter || c == '\r' || c == '\n', &m.lineEnds: c == '\r' || c == '\n', &m.nonASCII: c >= 0x80,
			} {
				if set {
					*mask |= 1 << (at % blockBytes)
				}
			}
		}
		for _, markWith := range []func([]marks, []byte, byte){markBlocks, markPortably} {
			got := make([]marks, len(want))
			markWith(got, text, delimiter)
			if !slices.Equal(got, want) {
				t.Fatalf("got %x, want %x", got, want)
			}
		}
		lists := func(list func([]marks, []int32, []int32) (int, int)) [][]int32 {
			positions, counts := make([]int32, len(text)+listSlack), make([]int32, len(text)+listSlack)
			separators, lineEnds := list(want, positions, counts)
			return [][]int32{positions[:separators], counts[:lineEnds]}
		}
		if got, want := lists(listMarks), lists(listPortably); !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("listed %v, want %v", got, want)
		}
	})
}
