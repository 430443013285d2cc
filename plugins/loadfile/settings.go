package loadfile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/jsonrows"
	"github.com/weft/weft/plugins/internal/s3"
	"github.com/weft/weft/plugins/internal/xlsx"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type settings struct {
	Path string `help:"A file or a glob, from the workflow's folder or at s3://bucket/." required:"true"`
	format.Settings
	FileColumn string            `help:"The name of a column to add, which holds each row's file name."`
	Types      map[string]string `help:"Types for columns, in place of those that their values suggest, such as text or decimal(12,2)."`
	Nulls      []string          `help:"The texts that mean null, such as NA."`
	Encoding   string            `help:"The encoding of a text file, such as windows-1250. By default it is detected."`
	Header     bool              `help:"Whether the first row of CSV or a sheet names the columns." default:"true"`
	SkipRows   *int              `help:"How many lines stand above the header. By default title rows are detected." min:"0"`
	SkipFooter int               `help:"How many lines stand below the last row." min:"0"`
	cell.Notation
	ColumnPolicy string       `help:"What to do where two files each have a column that the other lacks." enum:"fail,nullFill" default:"fail"`
	Records      string       `help:"Where the records are within a JSON document, such as data.items."`
	Sheet        string       `help:"The name of the sheet to read. By default the first that is not hidden."`
	Range        string       `help:"The cells to read with their header, such as B3:F20, or B3:F to the last row."`
	FillMerged   bool         `help:"Repeat the value of merged cells in each of them."`
	S3           *s3.Settings `name:"s3" help:"The server and the key for an s3:// path."`
}

// plan is the settings as the readers take them.
type plan struct {
	*settings
	rules    cell.Rules
	encoding string
	records  []string
	cells    xlsx.Range
	fixed    map[string]table.Traits // the columns that types gives as decimal(p,s)
}

var typeNames = []string{"bool", "int", "decimal", "float", "text", "date", "datetime", "timestamp", "bytes", "json"}

func (s *settings) Check(sdk.Info) []sdk.Problem {
	_, problems := s.plan()
	if s.Path == "" {
		return append(problems, sdk.Problem{Place: sdk.At("path"), Message: "path names no file"})
	}
	// Only the files that match can tell their formats.
	name := strings.TrimSuffix(strings.TrimSuffix(s.Path, input.Gzip), input.Zstd)
	if s.Format == "" && glob.IsPattern(cmp.Or(filepath.Ext(name), filepath.Base(name))) {
		return problems
	}
	if _, problem := s.choose(s.Path); problem != nil {
		problems = append(problems, *problem)
	}
	return problems
}

func (s *settings) plan() (*plan, []sdk.Problem) {
	rules, problems := s.Rules()
	rules.Types, rules.Nulls = map[string]table.Type{}, s.Nulls
	rules.NullFill = s.ColumnPolicy == "nullFill"
	fixed := map[string]table.Traits{}
	for _, column := range slices.Sorted(maps.Keys(s.Types)) {
		name := s.Types[column]
		if traits, ok := parseFixed(name); ok {
			fixed[column], name = traits, table.Decimal.String()
		}
		if typ, err := table.ParseType(name); err == nil && slices.Contains(typeNames, name) {
			rules.Types[column] = typ
			continue
		}
		problems = append(problems, sdk.Problem{
			Place: sdk.At("types", column), Message: fmt.Sprintf("a column cannot be read as %q", name),
			Hint: suggest.Hint(name, "the types", append(slices.Clip(typeNames), "decimal(12,2)")),
		})
	}
	if problem := s.S3.Check(s.Path); problem != nil {
		problems = append(problems, *problem)
	}
	p := &plan{settings: s, rules: rules, fixed: fixed}
	p.encoding = parseSetting(&problems, "encoding", s.Encoding, input.ParseEncoding)
	p.records = parseSetting(&problems, "records", s.Records, jsonrows.ParsePath)
	p.cells = parseSetting(&problems, "range", s.Range, xlsx.ParseRange)
	return p, problems
}

func parseSetting[T any](problems *[]sdk.Problem, name, text string, parse func(string) (T, error)) (value T) {
	if text == "" {
		return value
	}
	value, err := parse(text)
	if err != nil {
		*problems = append(*problems, sdk.Problem{Place: sdk.At(name), Message: err.Error()})
	}
	return value
}

// choose refuses a setting that the file's format would ignore.
func (s *settings) choose(path string) (format.Choice, *sdk.Problem) {
	choice, problem := s.Choose(path)
	only := func(given bool, setting string, families ...string) {
		if given && problem == nil {
			problem = choice.Only(setting, families...)
		}
	}
	only(s.Encoding != "", "encoding", format.CSV, format.JSON)
	only(!s.Header, "header", format.CSV, format.XLSX)
	only(s.SkipRows != nil, "skipRows", format.CSV, format.XLSX)
	only(s.SkipFooter > 0, "skipFooter", format.CSV, format.XLSX)
	only(s.Records != "", "records", format.JSON)
	only(s.Sheet != "", "sheet", format.XLSX)
	only(s.Range != "", "range", format.XLSX)
	only(s.FillMerged, "fillMerged", format.XLSX)
	if s.DecimalMark == "," && choice.Format == format.CSV {
		choice.Dialect.Usual = ';' // so that a file of one column is not split at its commas
	}
	choice.Dialect.NoHeader, choice.Dialect.SkipRows, choice.Dialect.SkipFooter = !s.Header, s.SkipRows, s.SkipFooter
	return choice, problem
}
