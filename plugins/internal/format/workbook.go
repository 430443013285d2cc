package format

import (
	"context"
	"fmt"
	"io"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/format/xlsx"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// workbook is xlsx and xls.
type workbook struct{}

func (workbook) isText() bool { return false }

func (workbook) readsWith(r *Reading) ([]string, *sdk.Problem) {
	_, problem := r.sheetOptions()
	return []string{"header", "headerRows", "repeatedHeaders", "skipRows", "skipFooter", "sheet", "range", "fillMerged"}, problem
}

func (r *Reading) sheetOptions() (xlsx.Options, *sdk.Problem) {
	options := xlsx.Options{Sheet: r.Sheet, Layout: r.Options, FillMerged: r.FillMerged}
	problem := parsed(&options.Range, "range", r.Range, xlsx.ParseRange)
	return options, problem
}

func (workbook) Read(ctx context.Context, l *Load) error {
	var rows sdk.Collector
	defer rows.Close()
	options, _ := l.sheetOptions()
	var schema table.Schema
	var headers cell.Headers
	var done int64
	for i, f := range l.Files {
		l.Reaches(i, done)
		latest := -1
		options.Cite = func(sheet string, row int) {
			if row != latest+1 {
				l.Op.Cite(sdk.Citation{Row: done, Source: fmt.Sprintf("%s, sheet %q", f.Path, sheet), Unit: "row", Number: int64(row)})
			}
			done, latest = done+1, row
		}
		if err := f.withBlob(func(blob input.Blob) error {
			columns, err := xlsx.Read(ctx, blob, options, l.Rules, l.Op.Log(), rows.Write)
			if err != nil {
				return err
			}
			schema, _ = cell.Combine(schema, columns)
			return headers.Add(l.Rules, f.Path, columns)
		}); err != nil {
			return err
		}
	}
	types, err := l.Rules.GivenTypes(schema)
	if err != nil {
		return err
	}
	for at, typ := range types {
		schema[at].Type = typ
	}
	rows.Declare(schema)
	return l.emit(ctx, &rows)
}

func (workbook) writesWith(w *Writing) ([]string, *sdk.Problem) {
	applying := []string{"sheet", "sheets"}
	switch {
	case w.Sheet != "" && len(w.Sheets) > 0:
		return applying, &sdk.Problem{Place: sdk.At("sheet"), Message: "sheet and sheets are both given", Hint: "keep one of them"}
	case w.Sheet == "" && len(w.Sheets) == 0:
		return applying, nil
	case w.Sheet != "":
		return applying, problemAt("sheet", xlsx.CheckNames([]string{w.Sheet}))
	}
	return applying, problemAt("sheets", xlsx.CheckNames(w.Sheets))
}

func (workbook) write(ctx context.Context, out io.Writer, j Job) (int64, error) {
	return xlsx.Write(ctx, out, j.Tables)
}
