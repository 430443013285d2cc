package loadfile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type settings struct {
	Path string `help:"A file or a glob, from the workflow's folder, inside a zip, or at s3://, sftp:// or https://." required:"true"`
	format.Reading
	Types map[string]string `help:"Types for columns, in place of those that their values suggest, such as text or decimal(12,2)."`
	Nulls []string          `help:"The texts that mean null, such as NA."`
	cell.Notation
	FileColumn    string        `help:"The name of a column to add, which holds each row's file name."`
	FolderColumns *bool         `help:"Whether folders such as year=2026 become columns. By default they do in a glob."`
	ColumnPolicy  string        `help:"What to do where two files each have a column that the other lacks." enum:"fail,nullFill" default:"fail"`
	AfterSuccess  *afterSuccess `help:"What to do with the files once the whole run has succeeded."`
	place.Settings
}

var typeNames = []string{"bool", "int", "decimal", "float", "text", "date", "datetime", "timestamp", "bytes", "json"}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	_, _, problems := s.rules()
	if s.Path == "" {
		return append(problems, sdk.Problem{Place: sdk.At("path"), Message: "path names no file"})
	}
	problem := s.CheckEncoding()
	if s.Format != "" || s.namesFormat() {
		_, problem = s.Choose(s.Path)
	}
	for _, found := range []*sdk.Problem{problem, s.Settings.Check(s.Path), s.AfterSuccess.check(info, s.Path)} {
		if found != nil {
			problems = append(problems, *found)
		}
	}
	return problems
}

func (s *settings) Targets(info sdk.Info) []sdk.Target {
	return []sdk.Target{s.Target(info, s.Path, sdk.Reads)}
}

// namesFormat is false where only the files that are found can tell theirs.
func (s *settings) namesFormat() bool {
	name := strings.TrimSuffix(strings.TrimSuffix(s.Path, input.Gzip), input.Zstd)
	return !place.IsWeb(name) && !isZip(name) && !glob.IsPattern(cmp.Or(filepath.Ext(name), filepath.Base(name)))
}

// rules also returns the columns that types gives as decimal(p,s).
func (s *settings) rules() (cell.Rules, map[string]table.Traits, []sdk.Problem) {
	rules, problems := s.Rules()
	rules.Types, rules.Nulls, rules.NullFill = map[string]table.Type{}, s.Nulls, s.ColumnPolicy == "nullFill"
	sized := map[string]table.Traits{}
	for _, column := range slices.Sorted(maps.Keys(s.Types)) {
		name := s.Types[column]
		if traits, ok := parseFixed(name); ok {
			sized[column], name = traits, table.Decimal.String()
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
	return rules, sized, problems
}
