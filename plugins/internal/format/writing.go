package format

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/plugins/internal/format/xlsx"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// Writing is the settings of write-file that only some formats have.
type Writing struct {
	Format      string   `help:"The file's format. By default it follows the extension."`
	Delimiter   string   `help:"The character between fields. By default a comma in CSV, and a tab in TSV."`
	Encoding    string   `help:"The encoding of CSV, such as windows-1252. By default UTF-8."`
	BOM         *bool    `name:"bom" help:"Whether CSV starts with a byte order mark, as Excel needs to know UTF-8. By default only UTF-16 does."`
	LineEnd     string   `help:"What ends a line of CSV." enum:"lf,crlf" default:"lf"`
	Header      bool     `help:"Whether CSV starts with the names of the columns." default:"true"`
	DecimalMark string   `help:"The mark before a number's fraction in CSV, a point or a comma." default:"."`
	DateFormat  string   `help:"How CSV writes dates, as a strftime pattern such as %d.%m.%Y. By default as in 2026-03-25."`
	Sheet       string   `help:"The name of a workbook's only sheet. By default Sheet1."`
	Sheets      []string `names:"table" help:"The handles of wires to write to a workbook, each as a sheet of that name."`
}

// Choose decides for the file of that name, or says what is wrong with the settings.
func (w *Writing) Choose(name string) (Choice, *sdk.Problem) {
	choice, problem := choose(name, w.Format, true)
	if problem != nil {
		return choice, problem
	}
	if w.BOM == nil && strings.EqualFold(w.Encoding, "utf-8-sig") { // Python's name for UTF-8 with a byte order mark
		w.BOM = new(true)
	}
	applying, problem := choice.Reader.(Writer).writesWith(w)
	return choice, cmp.Or(choice.refuseOthers(w, applying), problem)
}

// Job is one file's content.
type Job struct {
	*Writing
	Choice
	Tables []xlsx.Sheet // one, except in a workbook
	// SpreadsheetSafe guards the texts of CSV.
	SpreadsheetSafe bool
	Log             *slog.Logger
}

// ContentType is what a server should say of the file.
func (j Job) ContentType() string {
	if j.Compression != "" {
		return map[string]string{input.Gzip: "application/gzip", input.Zstd: "application/zstd"}[j.Compression]
	} else if j.Reader == (delimited{}) {
		return j.MediaType + "; charset=" + cmp.Or(j.Encoding, "utf-8")
	}
	return j.MediaType
}

// Write returns how many rows there were.
func (j Job) Write(ctx context.Context, out io.Writer) (_ int64, err error) {
	writer := j.Reader.(Writer)
	var packed io.WriteCloser
	switch j.Compression {
	case "":
		return writer.write(ctx, out, j)
	case input.Gzip:
		packed = gzip.NewWriter(out)
	default:
		// Without a frame, a table with no rows would not be a zstd file.
		if packed, err = zstd.NewWriter(out, zstd.WithZeroFrames(true)); err != nil {
			return 0, err
		}
	}
	rows, err := writer.write(ctx, packed, j)
	return rows, cmp.Or(err, packed.Close())
}

// NullFolder stands for null in a path, as it does for Hive, Spark and DuckDB.
const NullFolder = "__HIVE_DEFAULT_PARTITION__"
