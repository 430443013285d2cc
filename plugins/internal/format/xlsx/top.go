package xlsx

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
)

// text returns a cell as the layout's rules take it.
func (e entry) text() string {
	if e.value.IsNull() {
		return ""
	}
	return strings.TrimSpace(e.value.String())
}

// outline returns rows as the layout's rules take them, from a column on. Lines count from the row top.
func outline(rows []row, left, top int) []layout.Row {
	outlined := make([]layout.Row, len(rows))
	for i, row := range rows {
		outlined[i] = layout.Row{Line: row.number - top + 1, AfterBlank: i > 0 && row.number > rows[i-1].number+1}
		for _, e := range row.entries {
			if at := e.column - left; at >= 0 && e.isFilled() && !e.isCopy {
				cells := outlined[i].Cells
				outlined[i].Cells = append(append(cells, make([]string, at-len(cells))...), e.text())
			}
		}
	}
	return outlined
}

func leftmost(rows []row) int {
	left := maxColumns
	for _, row := range rows {
		left = min(left, row.entries[slices.IndexFunc(row.entries, entry.isFilled)].column)
	}
	return left
}

// chooseSheet returns the sheet that was asked for, or else the first that is not hidden and is no cover.
func (r *reader) chooseSheet(book *book) (tab, error) {
	if r.Sheet != "" || len(book.sheets) == 1 || r.Range != (Range{}) {
		return book.find(r.Sheet, r.log)
	}
	first, err := book.find("", slog.New(slog.DiscardHandler))
	if err != nil {
		return first, err
	}
	seems, rows, err := book.judge(first)
	if err != nil {
		return first, err
	}
	var tables []string
	for _, sheet := range book.sheets {
		if seems < layout.MaybeCover || sheet == first || cmp.Or(sheet.State, "visible") != "visible" {
			continue
		}
		other, _, err := book.judge(sheet)
		if err != nil {
			return first, err
		}
		if other == layout.Table || (seems == layout.Cover && other != layout.Cover) {
			tables = append(tables, sheet.Name)
		}
	}
	switch {
	case len(tables) == 0:
		return book.find("", r.log)
	case len(tables) == 1 && seems == layout.Cover:
		r.log.Info(fmt.Sprintf("%s: read the sheet %q, as %q holds no table; set sheet for another", r.name, tables[0], first.Name))
		return book.find(tables[0], r.log)
	}
	holds := "is empty"
	if len(rows) > 0 {
		holds = fmt.Sprintf("starts with %s and looks like a cover", rows[0])
	}
	failure := sdk.Failf("badInput", "%s: the first sheet, %q, %s; set sheet to the one to read, from %s",
		r.name, first.Name, holds, suggest.List(append(tables, first.Name)))
	failure.Place = sdk.At("sheet")
	return first, failure
}

func (b *book) judge(sheet tab) (layout.Sheet, []layout.Row, error) {
	var rows []row
	err := b.eachRow(sheet.part, func(number int, entries []entry) (bool, error) {
		if slices.ContainsFunc(entries, entry.isFilled) {
			rows = append(rows, row{number, entries})
		}
		return len(rows) <= layout.MaxTitles, nil
	})
	outlined := outline(rows, leftmost(rows), 1)
	return layout.JudgeSheet(sheet.Name, outlined), outlined, err
}

// start finds the header and the columns in the first rows, and returns those below the header.
func (r *reader) start(rows []row) ([]row, error) {
	r.started = true
	if len(rows) == 0 {
		return nil, sdk.Failf("badInput", "%s: skipFooter = %d reaches the header; lower it", r.name, r.Layout.FooterLines())
	}
	settings := r.Layout
	if r.Range.first.row > 0 {
		settings.SkipRows = cmp.Or(settings.SkipRows, new(0)) // the range starts at the header
	}
	left := min(cmp.Or(r.Range.first.column, maxColumns), leftmost(rows))
	outlined := outline(rows, left, r.top)
	header, doubt := settings.FindHeader(outlined, r.rules.Nulls)
	if doubt != nil {
		return nil, r.failf(place{rows[doubt.At].number, left}, "%s", doubt.Message)
	}
	if header.End() > len(rows) {
		return nil, r.failf(place{rows[0].number, left}, "the sheet ends within the header; lower headerRows")
	}
	for _, guess := range header.Guesses(settings) {
		r.log.Info(r.name + ": " + guess)
	}
	if settings.SkipRows == nil && settings.HeaderRows == 0 && header.Rows > 0 {
		r.unnamed = map[int]bool{}
	}
	rows, header.Titles = rows[header.Titles:], 0
	r.left = min(cmp.Or(r.Range.first.column, maxColumns), leftmost(rows))
	r.repeats = settings.Repeats(header, outline(rows, r.left, r.top))
	r.Range.first.row, r.latest = rows[0].number, rows[max(header.End()-1, 0)].number
	if header.Rows > 0 {
		if err := r.readNames(rows[:header.Rows]); err != nil {
			return nil, err
		}
	}
	if r.Range.first.column > 0 && r.Range.last.column > 0 {
		r.widen(r.Range.last.column - r.left + 1)
	}
	return rows[header.End():], nil
}

func (r *reader) readNames(rows []row) error {
	names := make([][]string, len(rows))
	for i, row := range rows {
		for _, e := range row.entries {
			if e.flaw != 0 && e.flaw != showsError {
				return r.flawed(e)
			}
			if e.isFilled() {
				names[i] = append(append(names[i], make([]string, e.column-r.left-len(names[i]))...), e.value.String())
			}
		}
	}
	r.header = layout.Names(names)
	r.widen(len(r.header))
	return nil
}

// repeatsHeader reports whether a row is one of the header's again.
func (r *reader) repeatsHeader(again row) bool {
	first := again.entries[slices.IndexFunc(again.entries, entry.isFilled)]
	return slices.ContainsFunc(r.repeats, func(names layout.Row) bool {
		at := first.column - r.left
		return at >= 0 && at < len(names.Cells) && names.Cells[at] == first.text() &&
			slices.Equal(names.Cells, outline([]row{again}, r.left, r.top)[0].Cells)
	})
}
