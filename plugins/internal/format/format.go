// Package format is the file formats. To add one, implement [Reader], and [Writer] if it can be written, and give it a
// line in the list.
package format

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

var formats = []*Format{
	{"csv", []string{".csv"}, "text/csv", delimited{}},
	{"tsv", []string{".tsv"}, "text/tab-separated-values", delimited{}},
	{"json", []string{".json"}, "application/json", records{}},
	{"jsonl", []string{".jsonl", ".ndjson"}, "application/x-ndjson", records{}},
	{"xlsx", []string{".xlsx"}, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", workbook{}},
	{"xls", []string{".xls"}, "", workbook{}},
	{"parquet", []string{".parquet"}, "application/vnd.apache.parquet", columnar{}},
	{"xml", []string{".xml"}, "", markup{}},
	{"fixed", nil, "", fixedWidths{}},
}

// Format is one that the setting of that name can choose. Files whose formats share a reader can be read together.
type Format struct {
	Name       string
	extensions []string
	MediaType  string // empty for one that is not written
	Reader
}

// Reader reads files as one table.
type Reader interface {
	// isText means that a file may be compressed.
	isText() bool
	// readsWith names the settings of [Reading] that apply, and says what is wrong with them.
	readsWith(*Reading) ([]string, *sdk.Problem)
	Read(context.Context, *Load) error
}

// Writer is a [Reader] that writes too.
type Writer interface {
	// writesWith names the settings of [Writing] that apply, and says what is wrong with them.
	writesWith(*Writing) ([]string, *sdk.Problem)
	write(ctx context.Context, out io.Writer, job Job) (rows int64, _ error)
}

// Choice is how one file is read or written.
type Choice struct {
	*Format
	Compression string // input.Gzip, input.Zstd or nothing
}

func names(writing bool) (all []string) {
	for _, f := range formats {
		if !writing || f.MediaType != "" {
			all = append(all, f.Name)
		}
	}
	return all
}

// Offer lists the formats as the choices of a type's setting format.
func Offer(typ sdk.NodeType) sdk.NodeType {
	at := slices.IndexFunc(typ.Spec.Settings, func(s setting.Setting) bool { return s.Name == "format" })
	typ.Spec.Settings[at].Enum = names(typ.Spec.Role == sdk.Sink)
	return typ
}

// Of returns the format that a name's extension stands for, or else the named one, or nil.
func Of(name, named string) Choice {
	var choice Choice
	name = strings.ToLower(name)
	if last := path.Ext(name); last == input.Gzip || last == input.Zstd {
		choice.Compression, name = last, strings.TrimSuffix(name, last)
	}
	for _, f := range formats {
		if f.Name == named || (named == "" && slices.Contains(f.extensions, path.Ext(name))) {
			choice.Format = f
		}
	}
	return choice
}

func choose(name, named string, writing bool) (Choice, *sdk.Problem) {
	choice, problem := Of(name, named), &sdk.Problem{Place: sdk.At("path")}
	switch extension := strings.ToLower(path.Ext(name)); {
	case choice.Format == nil && slices.Contains([]string{".xlsb", ".ods", ".zip", ".bz2", ".xz", ".7z", ".rar"}, extension), choice.Format != nil && writing && choice.MediaType == "":
		problem.Message = fmt.Sprintf("%s files are not %s", extension, map[bool]string{false: "supported", true: "written"}[writing])
		problem.Hint = "use .xlsx for a workbook, and .gz or .zst to compress text"
	case choice.Format == nil:
		problem.Message = fmt.Sprintf("cannot tell the format of %q from its extension", path.Base(name))
		problem.Hint = "set format to one of " + suggest.List(names(writing))
	case choice.Compression != "" && !choice.isText():
		problem.Message, problem.Hint = choice.Name+" is compressed already", "use the file without "+choice.Compression
	default:
		return choice, nil
	}
	return choice, problem
}

// refuseOthers refuses a setting that the format would ignore. settings points to a struct of them.
func (c Choice) refuseOthers(settings any, applying []string) *sdk.Problem {
	for _, name := range setting.Given(settings) {
		if name != "format" && !slices.Contains(applying, name) {
			return &sdk.Problem{Place: sdk.At(name), Message: fmt.Sprintf("%s does not apply to the format %s", name, c.Name), Hint: "remove the setting"}
		}
	}
	return nil
}

// problemAt keeps nil.
func problemAt(name string, err error) *sdk.Problem {
	if err == nil {
		return nil
	}
	return &sdk.Problem{Place: sdk.At(name), Message: err.Error()}
}

// parsed leaves the zero value for a setting that is not given.
func parsed[T any](into *T, name, text string, parse func(string) (T, error)) *sdk.Problem {
	if text == "" {
		return nil
	}
	var err error
	*into, err = parse(text)
	return problemAt(name, err)
}

// Failure is for a problem that shows only in a run.
func Failure(problem *sdk.Problem) error {
	failure := &sdk.Failure{Place: problem.Place, Code: "badInput", Message: problem.Message}
	if problem.Hint != "" {
		failure.Message += "; " + problem.Hint
	}
	return failure
}
