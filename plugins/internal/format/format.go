// Package format decides the format of a file from the settings that load-file and write-file share.
package format

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/sdk"
)

// The formats, as the setting names them.
const (
	CSV   = "csv"
	TSV   = "tsv"
	JSON  = "json"
	JSONL = "jsonl"
)

// Settings are embedded in those of a file node.
type Settings struct {
	Format    string `help:"The file's format. By default it follows the extension." enum:"csv,tsv,json,jsonl"`
	Delimiter string `help:"The character between fields. By default a comma in CSV and a tab in TSV."`
}

// Choice is how one file is read or written.
type Choice struct {
	Format  string
	Dialect csv.Dialect // if Delimited
}

// Delimited reports whether the format is CSV or TSV.
func (c Choice) Delimited() bool { return c.Format == CSV || c.Format == TSV }

// Choose decides for the file at path, or says what is wrong with the settings.
func (s Settings) Choose(path string) (Choice, *sdk.Problem) {
	choice := Choice{Format: s.Format, Dialect: csv.Dialect{Delimiter: ',', Assumed: s.Delimiter == ""}}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case s.Format != "":
	case extension == ".csv", extension == ".tsv", extension == ".json", extension == ".jsonl":
		choice.Format = extension[1:]
	case extension == ".ndjson":
		choice.Format = JSONL
	case extension == ".gz", extension == ".zst", extension == ".xlsx", extension == ".xls", extension == ".parquet":
		return choice, &sdk.Problem{
			Place: sdk.At("path"), Message: fmt.Sprintf("%s files are not supported", extension),
			Hint: "use an uncompressed CSV, TSV, JSON or JSONL file",
		}
	default:
		return choice, &sdk.Problem{
			Place: sdk.At("path"), Message: fmt.Sprintf("cannot tell the format of %q from its extension", filepath.Base(path)),
			Hint: `set format to "csv", "tsv", "json" or "jsonl"`,
		}
	}
	if choice.Format == TSV {
		choice.Dialect.Delimiter = '\t'
	}
	if s.Delimiter == "" {
		return choice, nil
	}
	if !choice.Delimited() {
		return choice, &sdk.Problem{Place: sdk.At("delimiter"), Message: "a JSON file has no delimiter", Hint: "remove the setting"}
	}
	var err error
	if choice.Dialect.Delimiter, err = csv.ParseDelimiter(s.Delimiter); err != nil {
		return choice, &sdk.Problem{Place: sdk.At("delimiter"), Message: err.Error()}
	}
	return choice, nil
}

// Failure is for a problem that shows only in a run.
func Failure(problem *sdk.Problem) error {
	failure := &sdk.Failure{Place: problem.Place, Code: "badInput", Message: problem.Message}
	if problem.Hint != "" {
		failure.Message += "; " + problem.Hint
	}
	return failure
}
