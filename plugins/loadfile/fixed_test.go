package loadfile

import (
	"strings"
	"testing"
)

const widths = `"format": "fixed", "widths": [{"name": "id", "width": 3}, {"width": 1}, {"name": "name", "width": 7}, {"name": "sum", "width": 5}]`

func TestFixedWidths(t *testing.T) {
	const (
		rows    = "  1|Al      1.50\n  2|Bo         3\n"
		columns = "id:int, name:text, sum:decimal | "
		want    = columns + `1, "Al", 1.50 | 2, "Bo", 3`
		header  = "ID  Name   Total\n--- ------ -----\n"
	)
	for _, c := range []saved{
		{text: rows, want: want},
		{text: strings.ReplaceAll(rows, "\n", "\r\n\r\n") + "\x1a", want: want},
		{text: strings.ReplaceAll(rows, "\n", "\r"), want: want},
		{text: "007 \"a,b   1,50-\n008\n", want: `id:text, name:text, sum:decimal | "007", "\"a,b", -1.50 | "008", null, null`},
		{text: header + rows, want: want, log: "took line 1 for the header"},
		{text: header + strings.Replace(rows, "\n", "\n\f"+header, 1), want: want},
		{text: "----------------\n" + rows + "================\n", want: want},
		{text: "A title that is wider than the rows\n" + rows + "END\n\n", settings: `, "skipRows": 1, "skipFooter": 1`, want: want},
		{text: "Nr  Wer    Summe\n" + rows, want: `fails: line 1: this line may be a header, with "Nr" above numbers; set skipRows`},
		{text: "Nr  Wer    Summe\n" + rows, settings: `, "skipRows": 1`, want: want},
		{text: "id  name\n  1 Al\n", settings: `, "header": false`, want: `id:text, name:text, sum:null | "id", "name", null | "1", "Al", null`},
		{text: "  1 Łódź    1.50\n  2 Bo         3\n", want: columns + `1, "Łódź", 1.50 | 2, "Bo", 3`},
		{text: "  1 Łódź 1.50\n  2 Bo         3\n", want: columns + `1, "Łódź", 1.50 | 2, "Bo", 3`, log: "widths count bytes"},
		{text: "  1 \xa3\xf3d\x9f    1.50\n", settings: `, "encoding": "cp1250"`, want: columns + `1, "Łódź", 1.50`},
		{text: rows + "  3 \xa3\n", want: "fails: line 3: the byte 0xA3 is not UTF-8"},
		{text: "\n" + rows + "  3 Cy         x\n", settings: `, "types": {"sum": "decimal"}`, want: `fails: line 4: "x" in column "sum"`},
		{text: "  1 Al      1.500\n", want: `fails: line 1: the line goes on with "0" after the 16 characters`},
		{text: "  1 Al     1,500\n", want: "fails: two readings"},
		{text: "1\tAl\n", want: "fails: has a tab"},
		{text: "\n", want: "fails: is empty"},
	} {
		c.settings = widths + c.settings
		c.check(t, "t.txt")
	}
}

func FuzzFixedWidths(f *testing.F) {
	f.Add("  1|Al      1.50\r\n007 \"Łó,\r\x1a")
	f.Add("id  name\n---\n\f  1 Łódź 1.50\n  2 Bo         3\n")
	f.Fuzz(func(t *testing.T, text string) {
		loadOrRefuse(t, "t.txt", text, `{"path": "t.txt", "skipFooter": 1, `+widths+`}`)

		// One wide column gives each line back.
		text = "first\n" + strings.NewReplacer("\f", "", "\x1a", "").Replace(text)
		const whole = `{"path": "t.txt", "format": "fixed", "header": false, "widths": [{"name": "a", "width": 1000000}], "types": {"a": "text"}}`
		result, loaded := loadOrRefuse(t, "t.txt", text, whole)
		row := 0
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
			if loaded && strings.TrimSpace(line) != "" {
				if got := result.Out().Column(0).Text(row); got != strings.Trim(line, " ") {
					t.Fatalf("%q came back as %q", line, got)
				}
				row++
			}
		}
	})
}
