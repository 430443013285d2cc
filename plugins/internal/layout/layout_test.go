package layout

import (
	"slices"
	"strings"
	"testing"
)

func parse(text string, ragged bool) (rows []Row) {
	afterBlank := false
	for i, line := range strings.Split(text, "\n") {
		row := Row{Line: i + 1, Cells: strings.Split(line, ";"), Ragged: ragged, AfterBlank: afterBlank}
		if afterBlank = row.Values() == 0; !afterBlank {
			rows = append(rows, row)
		}
	}
	return rows
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"a;;b;\n;x;y;z":             "a;x;b y;b z",
		"a;b;b\na;x;y":              "a;b x;b y",
		"k;a;;b;\n;x;;;y\n;1;2;3;4": "k;a x 1;a x 2;b 3;b y 4",
		"a\nx;y":                    "a x;a y",
	} {
		var rows [][]string
		for _, row := range parse(text, true) {
			rows = append(rows, row.Cells)
		}
		if got := Names(rows); !slices.Equal(got, strings.Split(want, ";")) {
			t.Errorf("%q gave %q, want %s", text, got, want)
		}
	}
}

// FuzzRules holds every answer to point at a row that was given.
func FuzzRules(f *testing.F) {
	f.Add("# a\nKey:;1\n\n;b;;c\nx;y;z;w\n;[m]\n1;2;3;4\nTotal;2;3;4", uint8(0))
	f.Add(";1;2;3\na;2019;2020\n;2019;2020", uint8(3))
	f.Add(";0 ;0", uint8(1))
	f.Add("#00\n0000;0\n;A\n;[0]\n;0", uint8(0))
	f.Fuzz(func(t *testing.T, text string, shape uint8) {
		rows := parse(text, shape&1 != 0)
		if len(rows) == 0 || len(rows) > SampleRows {
			return
		}
		options := Options{HeaderRows: int(shape >> 1 & 3)}
		header, doubt := options.FindHeader(rows, nil)
		if header.Titles >= len(rows) || (doubt != nil && doubt.At >= len(rows)) || len(options.Repeats(header, rows)) > header.End() {
			t.Fatalf("got %+v and %+v", header, doubt)
		}
		if JudgeSheet("S", rows) == Cover && len(rows) > MaxTitles {
			t.Fatal("a long sheet is a cover")
		}
		if at := FindTotal(rows); at >= 0 {
			var sums Sums
			for _, row := range rows[:at] {
				for column, text := range row.Cells {
					sums.Add(column, text)
				}
				sums.EndRow()
			}
			if isTotal, _ := sums.Judge(rows, at); isTotal && (at != len(rows)-1 || rows[at].label() == noLabel) {
				t.Fatalf("%s is a total", rows[at])
			}
		}
	})
}
