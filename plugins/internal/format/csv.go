package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/plugins/internal/format/csv"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// delimited is CSV and TSV.
type delimited struct{}

func (delimited) isText() bool { return true }

func (f *Format) usualDelimiter() byte {
	if f.Name == "tsv" {
		return '\t'
	}
	return ','
}

func (delimited) readsWith(r *Reading) ([]string, *sdk.Problem) {
	_, problem := r.dialect()
	return []string{"delimiter", "header", "headerRows", "repeatedHeaders", "skipRows", "skipFooter", "quote", "escape", "trimSpaces", "comment", "shortRows"}, problem
}

func (r *Reading) dialect() (csv.Dialect, *sdk.Problem) {
	d := csv.Dialect{Layout: r.Options, Syntax: r.Syntax}
	problem := parsed(&d.Delimiter, "delimiter", r.Delimiter, csv.ParseDelimiter)
	return d, cmp.Or(problem, r.CheckSyntax())
}

func (delimited) Read(ctx context.Context, l *Load) error {
	sources := make([]csv.File, len(l.Files))
	for i, f := range l.Files {
		text, err := l.text(f)
		if err != nil {
			return err
		}
		sources[i].Source = text
		sources[i].Dialect, _ = l.dialect()
		if sources[i].Usual = f.usualDelimiter(); l.DecimalMark == "," && sources[i].Usual == ',' {
			sources[i].Usual = ';' // so that a file of one column is not split at its commas
		}
	}
	if l.Op.Info().Describing && l.isLarge() {
		columns, err := csv.Header(ctx, sources, l.Rules)
		if err == nil {
			_, err = l.Op.Output(sdk.Out, columns)
		}
		return err
	}
	rows, err := csv.Survey(ctx, sources, l.Rules, l.Op.Log())
	if err != nil {
		return err
	}
	rows.LeaveUnread(l.Op.Info())
	out, err := l.Op.Output(sdk.Out, rows.Schema())
	if err != nil {
		return err
	}
	var done int64
	_, rows.Lend = out.(arena.Writer)
	if l.needsLines(rows.Schema()) {
		rows.Cite = func(i int, row, line int64) {
			l.Op.Cite(sdk.Citation{Row: done + row, Source: l.Files[i].Path, Unit: "line", Number: line})
		}
	}
	return rows.Read(ctx, func(i int, batch *table.Batch) error {
		l.Reaches(i, done)
		done += int64(batch.Len())
		l.Op.Progress(done, rows.Rows())
		return out.Write(batch)
	})
}

// needsLines is true only where a message may need one, since counting them takes time.
func (l *Load) needsLines(columns table.Schema) bool {
	isRetyped := !slices.EqualFunc(columns, l.Rules.Known(columns), func(now, known table.Field) bool {
		return known.Type == table.Null || now.TrueType() == known.Type
	})
	return l.Op.Info().Traced || isRetyped || l.WantsLines
}

func (delimited) writesWith(w *Writing) ([]string, *sdk.Problem) {
	_, problem := w.csvOptions()
	return []string{"delimiter", "encoding", "bom", "lineEnd", "header", "decimalMark", "dateFormat"}, problem
}

func (w *Writing) csvOptions() (csv.Options, *sdk.Problem) {
	o := csv.Options{NoHeader: !w.Header, CRLF: w.LineEnd == "crlf", DecimalComma: w.DecimalMark == ","}
	problem := cmp.Or(
		parsed(&o.Delimiter, "delimiter", w.Delimiter, csv.ParseDelimiter),
		parsed(&o.Encoding, "encoding", w.Encoding, charset.ForWriting),
		parsed(&o.Dates, "dateFormat", w.DateFormat, csv.ParseDateFormat),
	)
	mark, markErr := "\uFEFF", error(nil)
	if o.Encoding != nil {
		mark, markErr = o.Encoding.NewEncoder().String(mark)
	}
	const inUTF16 = 2 // bytes
	o.BOM = markErr == nil && len(mark) == inUTF16
	if w.BOM != nil {
		o.BOM = *w.BOM
	}
	switch {
	case w.DecimalMark != "." && w.DecimalMark != ",":
		return o, problemAt("decimalMark", errors.New(`decimalMark must be "." or ","`))
	case o.BOM && markErr != nil:
		return o, problemAt("bom", errors.New("only UTF-8 and UTF-16 have a byte order mark"))
	}
	return o, problem
}

func (delimited) write(ctx context.Context, out io.Writer, j Job) (int64, error) {
	options, _ := j.csvOptions()
	options.Delimiter, options.SpreadsheetSafe = cmp.Or(options.Delimiter, j.usualDelimiter()), j.SpreadsheetSafe
	return csv.Write(ctx, out, j.Tables[0].Rows, options, j.Log)
}
