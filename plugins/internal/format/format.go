// Package format decides the format of a file from the settings that load-file and write-file share.
package format

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// The formats, as the setting names them.
const (
	CSV     = "csv"
	TSV     = "tsv"
	JSON    = "json"
	JSONL   = "jsonl"
	XLSX    = "xlsx"
	XLS     = "xls"
	Parquet = "parquet"
)

var byExtension = map[string]string{
	".csv": CSV, ".tsv": TSV, ".json": JSON, ".jsonl": JSONL, ".ndjson": JSONL, ".xlsx": XLSX, ".xls": XLS, ".parquet": Parquet,
}

// Settings are embedded in those of a file node.
type Settings struct {
	Format    string `help:"The file's format. By default it follows the extension." enum:"csv,tsv,json,jsonl,xlsx,xls,parquet"`
	Delimiter string `help:"The character between fields. By default it is detected, and written as a comma in CSV and a tab in TSV."`
}

// Choice is how one file is read or written.
type Choice struct {
	Format      string
	Compression string      // input.Gzip, input.Zstd or nothing
	Dialect     csv.Dialect // if the family is CSV
}

// Family returns CSV for TSV too, and JSON for JSONL. Files of one family can be read together.
func (c Choice) Family() string {
	switch c.Format {
	case TSV:
		return CSV
	case JSONL:
		return JSON
	case XLS:
		return XLSX
	}
	return c.Format
}

// Choose decides for the file at path, or says what is wrong with the settings.
func (s Settings) Choose(path string) (choice Choice, _ *sdk.Problem) {
	name := strings.ToLower(path)
	if last := filepath.Ext(name); last == input.Gzip || last == input.Zstd {
		choice.Compression, name = last, strings.TrimSuffix(name, last)
	}
	extension := filepath.Ext(name)
	switch choice.Format = cmp.Or(s.Format, byExtension[extension]); {
	case choice.Format == "" && slices.Contains([]string{".xlsb", ".ods", ".zip", ".bz2", ".xz"}, extension):
		return choice, &sdk.Problem{
			Place: sdk.At("path"), Message: fmt.Sprintf("%s files are not supported", extension),
			Hint: "use .xlsx for a workbook, and .gz or .zst to compress text",
		}
	case choice.Format == "":
		return choice, &sdk.Problem{
			Place: sdk.At("path"), Message: fmt.Sprintf("cannot tell the format of %q from its extension", filepath.Base(path)),
			Hint: `set format to "csv", "tsv", "json", "jsonl", "xlsx" or "parquet"`,
		}
	case choice.Compression != "" && (choice.Family() == XLSX || choice.Format == Parquet):
		return choice, &sdk.Problem{
			Place: sdk.At("path"), Message: fmt.Sprintf("%s is compressed already", choice.Format), Hint: "use the file without " + choice.Compression,
		}
	}
	if choice.Dialect.Usual = ','; choice.Format == TSV {
		choice.Dialect.Usual = '\t'
	}
	if s.Delimiter == "" {
		return choice, nil
	}
	if problem := choice.Only("delimiter", CSV); problem != nil {
		return choice, problem
	}
	var err error
	if choice.Dialect.Delimiter, err = csv.ParseDelimiter(s.Delimiter); err != nil {
		return choice, &sdk.Problem{Place: sdk.At("delimiter"), Message: err.Error()}
	}
	return choice, nil
}

// Only refuses a setting that was given, unless the file is of one of these families.
func (c Choice) Only(setting string, families ...string) *sdk.Problem {
	if slices.Contains(families, c.Family()) {
		return nil
	}
	return &sdk.Problem{Place: sdk.At(setting), Message: fmt.Sprintf("%s does not apply to the format %s", setting, c.Format), Hint: "remove the setting"}
}

// Failure is for a problem that shows only in a run.
func Failure(problem *sdk.Problem) error {
	failure := &sdk.Failure{Place: problem.Place, Code: "badInput", Message: problem.Message}
	if problem.Hint != "" {
		failure.Message += "; " + problem.Hint
	}
	return failure
}
