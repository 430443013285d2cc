package xlsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Sheet is a table to write, and the name on its tab.
type Sheet struct {
	Name string
	Rows table.Reader
}

// Write writes a workbook with a header and the rows on each sheet, and returns how many rows there were in all.
// A table that Excel could not hold is a failure with the code "badInput".
func Write(ctx context.Context, out io.Writer, sheets []Sheet) (rows int64, _ error) {
	names := make([]string, len(sheets))
	for i, sheet := range sheets {
		names[i] = sheet.Name
	}
	if err := CheckNames(names); err != nil {
		return 0, sdk.Failf("badInput", "%v", err)
	}
	book := excelize.NewFile()
	defer book.Close()
	if err := book.SetSheetName(book.GetSheetName(0), names[0]); err != nil {
		return 0, err
	}
	styles := map[table.Style]int{}
	for _, sheet := range sheets {
		w := &sheetWriter{book: book, name: sheet.Name, styles: styles}
		if err := w.write(ctx, sheet.Rows); err != nil {
			return 0, err
		}
		rows += int64(w.row - 1)
	}
	return rows, onDisk("cannot write the workbook", book.Write(out))
}

// cannotKeep is about excelize's temporary file, which takes a sheet of over 16 MiB.
const cannotKeep = "cannot keep the sheet on disk (set TMPDIR to a folder with room)"

// onDisk gives the code "io" to an error of the file system, and keeps any other as it is.
func onDisk(what string, err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return sdk.Failf("io", "%s: %v", what, onPath.Err)
	}
	return err
}

// CheckNames returns an error unless Excel allows a workbook with these sheets.
func CheckNames(names []string) error {
	if len(names) == 0 {
		return errors.New("a workbook needs at least one sheet")
	}
	for i, name := range names {
		if name == "" || units(name) > excelize.MaxSheetNameLength || strings.ContainsAny(name, `:\/?*[]`) || strings.Trim(name, "'") != name {
			return fmt.Errorf(`%q cannot name a sheet; use 1 to 31 characters, none of :\/?*[] and no ' at either end`, name)
		}
		for _, earlier := range names[:i] {
			if strings.EqualFold(earlier, name) {
				return fmt.Errorf("two sheets are named %q; give each its own name", name)
			}
		}
	}
	return nil
}

type sheetWriter struct {
	book   *excelize.File
	name   string
	styles map[table.Style]int
	stream *excelize.StreamWriter
	schema table.Schema
	row    int // the latest, from 1
	cells  []any
}

func (w *sheetWriter) write(ctx context.Context, rows table.Reader) (err error) {
	if w.schema = rows.Schema(); len(w.schema) > maxColumns {
		return sdk.Failf("badInput", "sheet %q would have %d columns, but Excel holds %d; drop some, or write CSV or Parquet", w.name, len(w.schema), maxColumns)
	}
	// The size and the widths come before the rows in the file.
	held, widths := new(sdk.Spool), headerWidths(w.schema)
	defer held.Close()
	err = table.Each(rows, func(batch *table.Batch) error {
		if held.Len()+int64(batch.Len()) >= maxRows {
			return sdk.Failf("badInput", "sheet %q would have more than the %d rows that Excel holds below a header; filter them, or write CSV or Parquet", w.name, maxRows-1)
		}
		widths.fit(batch)
		return cmp.Or(ctx.Err(), held.Write(batch))
	})
	if err != nil {
		return err
	}
	if err := w.start(int(held.Len()), widths); err != nil {
		return err
	}
	err = held.Each(func(batch *table.Batch) error {
		for row := range batch.Len() {
			cell := func(at int) (table.Value, *table.Style) {
				return batch.Column(at).Value(row), batch.Column(at).Style(row)
			}
			if err := w.writeRow(cell); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return onDisk(cannotKeep, w.stream.Flush())
}

// start writes all that comes before the rows below the header.
func (w *sheetWriter) start(rows int, widths widths) (err error) {
	if _, err := w.book.NewSheet(w.name); err != nil {
		return err
	}
	cells := "A1:" + place{1 + rows, max(len(w.schema), 1)}.String()
	if err := w.book.SetSheetDimension(w.name, cells); err != nil {
		return err
	}
	if len(widths) > mostFitted {
		shared := &excelize.SheetPropsOptions{DefaultColWidth: new(float64(slices.Max(widths[mostFitted:])))}
		if err := w.book.SetSheetProps(w.name, shared); err != nil {
			return err
		}
	}
	if w.stream, err = w.book.NewStreamWriter(w.name); err != nil {
		return err
	}
	// excelize lists the latest first, and Excel wants them in order.
	for at, width := range slices.Backward(widths[:min(len(widths), mostFitted)]) {
		if err := w.stream.SetColWidth(at+1, at+1, float64(width)); err != nil {
			return err
		}
	}
	frozen := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := cmp.Or(w.stream.SetPanes(frozen), w.addFilter(cells)); err != nil {
		return err
	}
	return w.writeRow(func(at int) (table.Value, *table.Style) {
		return table.TextValue(w.schema[at].Name), &table.Style{Bold: true}
	})
}

func (w *sheetWriter) addFilter(cells string) error {
	if len(w.schema) == 0 {
		return nil
	}
	if err := w.book.AutoFilter(w.name, cells, nil); err != nil {
		return err
	}
	// excelize names the filter's cells without doubling an apostrophe in the sheet's name.
	names := w.book.WorkBook.DefinedNames.DefinedName
	filter := &names[len(names)-1]
	filter.Data = strings.Replace(filter.Data, "'"+w.name+"'", "'"+strings.ReplaceAll(w.name, "'", "''")+"'", 1)
	return nil
}

func (w *sheetWriter) writeRow(cellAt func(column int) (table.Value, *table.Style)) error {
	w.row, w.cells = w.row+1, w.cells[:0]
	for at, field := range w.schema {
		value, style := cellAt(at)
		cell, err := w.cell(at+1, value, style)
		if err != nil {
			return sdk.Failf("badInput", "sheet %q, cell %s (column %q): %v", w.name, place{w.row, at + 1}, field.Name, err)
		}
		w.cells = append(w.cells, cell)
	}
	return onDisk(cannotKeep, w.stream.SetRow(place{w.row, 1}.String(), w.cells))
}

func (w *sheetWriter) cell(column int, value table.Value, given *table.Style) (any, error) {
	content, format := encode(value)
	if text, ok := content.(string); ok {
		if err := checkText(text); err != nil {
			return nil, err
		}
	}
	var style table.Style
	if given != nil {
		style = *given
	}
	if style.Note != "" {
		note := excelize.Comment{Cell: place{w.row, column}.String(), Author: "weft", Text: style.Note}
		if err := cmp.Or(checkText(style.Note), w.book.AddComment(w.name, note)); err != nil {
			return nil, err
		}
	}
	style.Note, style.NumberFormat = "", cmp.Or(style.NumberFormat, format)
	if style == (table.Style{}) {
		return content, nil
	}
	id, known := w.styles[style]
	if !known {
		var err error
		if id, err = w.newStyle(style); err != nil {
			return nil, err
		}
		w.styles[style] = id
	}
	return excelize.Cell{StyleID: id, Value: content}, nil
}

func (w *sheetWriter) newStyle(style table.Style) (int, error) {
	color, colorErr := parseColor(style.Color)
	background, backgroundErr := parseColor(style.Background)
	if err := cmp.Or(colorErr, backgroundErr); err != nil {
		return 0, err
	}
	var made excelize.Style
	if color != "" || style.Bold || style.Italic {
		made.Font = &excelize.Font{Family: "Calibri", Size: 11, Color: color, Bold: style.Bold, Italic: style.Italic}
	}
	if background != "" {
		made.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{background}}
	}
	if style.NumberFormat != "" {
		made.CustomNumFmt = &style.NumberFormat
	}
	return w.book.NewStyle(&made)
}
