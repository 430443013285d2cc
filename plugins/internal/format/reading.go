package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/format/csv"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
)

// Reading is the settings of load-file that only some formats have.
type Reading struct {
	Format    string `help:"The file's format. By default it follows the extension."`
	Encoding  string `help:"The encoding of a text file, such as windows-1250 or cp850. By default UTF-8, or what its byte order mark says."`
	Delimiter string `help:"The character between fields. By default it is detected."`
	layout.Options
	csv.Syntax
	Records    string  `help:"Where the records are within a JSON or XML document, such as data.items."`
	Widths     []width `help:"The columns of a file with fixed widths, in order."`
	Sheet      string  `help:"The name of the sheet to read. By default the first that is neither hidden nor a cover."`
	Range      string  `help:"The cells to read with their header, such as B3:F20, or B3:F to the last row."`
	FillMerged bool    `help:"Repeat the value of merged cells in each of them."`

	encoding encoding.Encoding
}

// Choose decides for the file of that name, or says what is wrong with the settings.
func (r *Reading) Choose(name string) (Choice, *sdk.Problem) {
	choice, problem := choose(name, r.Format, false)
	if problem != nil {
		return choice, problem
	}
	applying, problem := choice.readsWith(r)
	if choice.isText() {
		applying = append(applying, "encoding")
	}
	return choice, cmp.Or(choice.refuseOthers(r, applying), r.CheckEncoding(), problem)
}

// CheckEncoding is the part of [Reading.Choose] that needs no file.
func (r *Reading) CheckEncoding() *sdk.Problem {
	return parsed(&r.encoding, "encoding", r.Encoding, charset.ForReading)
}

// Load is files that are to be read as one table, and written to the port out.
type Load struct {
	*Reading
	Op    sdk.Op
	Path  string // as the setting has it
	Files []File
	Rules cell.Rules
	// DecimalMark is the setting of that name.
	DecimalMark string
	// WantsLines means that a row's line is worth counting even in a run that is not traced.
	WantsLines bool
	// Reaches is to be told, in order and before their rows are written, that a file's rows start at that row of the table.
	Reaches func(file int, row int64)
}

// File is one that has been fetched.
type File struct {
	*place.File
	Choice
}

func (l *Load) text(f File) (input.Source, error) {
	source := input.Source{Name: f.Path, Open: func() (io.ReadCloser, error) { return f.Open() }}
	return source.AsText(f.Compression, l.encoding)
}

// withBlob opens the file for a format that is read at any offset.
func (f File) withBlob(do func(input.Blob) error) error {
	content, err := f.Open()
	if err != nil {
		return err
	}
	return cmp.Or(do(input.Blob{Name: f.Path, SectionReader: io.NewSectionReader(content, 0, content.Size())}), content.Close())
}

// emit is [sdk.Collector.Emit], with this node's remedy for values that do not widen.
func (l *Load) emit(ctx context.Context, rows *sdk.Collector) error {
	err := rows.Emit(ctx, l.Op, sdk.Out)
	if failure, ok := errors.AsType[*sdk.Failure](err); ok && failure.Code == "badInput" && strings.HasPrefix(failure.Message, "column ") {
		return sdk.Failf("badInput", "%s: %v, by setting types", l.Path, err)
	}
	return err
}
