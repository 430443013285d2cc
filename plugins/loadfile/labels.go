package loadfile

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// label is a column that has one value for each file.
type label struct {
	table.Field
	values *table.Column
}

// labelling adds the columns that come from the files' paths: those of folders such as year=2026, and fileColumn.
type labelling struct {
	sdk.Op
	*settings
	labels []label
	starts []fileStart
}

type fileStart struct {
	file int32
	row  int64
}

func (s *settings) addLabels(l *format.Load) (err error) {
	op := &labelling{Op: l.Op, settings: s}
	if isGlob := glob.IsPattern(s.Path) && !place.IsWeb(s.Path); *cmp.Or(s.FolderColumns, &isGlob) {
		if op.labels, err = folderLabels(l.Files, l.Rules); err != nil {
			return err
		}
	}
	for _, folder := range op.labels {
		l.Rules.Elsewhere = append(l.Rules.Elsewhere, folder.Field)
	}
	if s.FileColumn != "" {
		names := table.NewBuilder(table.Text, len(l.Files))
		for _, f := range l.Files {
			names.Append(table.TextValue(strings.ToValidUTF8(f.File.Name, "\uFFFD")))
		}
		op.labels = append(op.labels, label{table.Field{Name: s.FileColumn, Type: table.Text}, names.Finish()})
	}
	if l.Reaches = op.reach; len(op.labels) > 0 {
		l.Op = op
	}
	return nil
}

func folderLabels(files []format.File, rules cell.Rules) (labels []label, _ error) {
	var columns table.Schema
	var texts [][]string // by column and file
	for i, f := range files {
		for folder := range strings.SplitSeq(path.Dir(filepath.ToSlash(strings.TrimPrefix(f.Path, place.Origin(f.Path)))), "/") {
			name, value, isNamed := strings.Cut(strings.ToValidUTF8(folder, "\uFFFD"), "=")
			if !isNamed || name == "" {
				continue
			}
			at := columns.Find(unescape(name))
			if at < 0 {
				at, columns, texts = len(columns), append(columns, table.Field{Name: unescape(name)}), append(texts, make([]string, len(files)))
			}
			if value = unescape(value); value != format.NullFolder && !slices.Contains(rules.Nulls, value) {
				texts[at][i] = value
			}
		}
	}
	for at, given := range rules.TypesOf(columns) {
		var kinds cell.Kinds
		for _, text := range texts[at] {
			kinds |= cell.Classify(text) &^ cell.Empty
		}
		field := table.Field{Name: columns[at].Name, Type: cmp.Or(given, kinds.Type())}
		values := table.NewBuilder(field.Type, len(files))
		for i, text := range texts[at] {
			value, ok := rules.Parse(text, field.Type)
			if text == "" {
				value = table.Value{}
			} else if !ok {
				return nil, sdk.Failf("badInput", "%s: %s", files[i].Path, cell.Misfit(text, field.Name, field.Type))
			}
			values.Append(value)
		}
		labels = append(labels, label{field, values.Finish()})
	}
	return labels, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && utf8.ValidString(plain) {
		return plain
	}
	return text
}

func (l *labelling) reach(file int, row int64) {
	if len(l.starts) == 0 || l.starts[len(l.starts)-1].file != int32(file) {
		l.starts = append(l.starts, fileStart{int32(file), row})
	}
}

func (l *labelling) Output(port string, schema table.Schema) (table.Writer, error) {
	w := &labeller{of: l, schema: slices.Clone(schema)}
	for i, added := range l.labels {
		switch at := w.schema.Find(added.Name); {
		case at < 0:
			added.Optional = true // so that records with no keys still count as having no header
			w.schema, w.labels = append(w.schema, added.Field), append(w.labels, added.values)
		case l.FileColumn != "" && i == len(l.labels)-1:
			failure := sdk.Failf("badInput", "%s already has a column %q; give fileColumn another name", l.Path, w.schema[at].Name)
			failure.Place = sdk.At("fileColumn")
			return nil, failure
		}
	}
	var err error
	w.out, err = l.Op.Output(port, w.schema)
	return w, err
}

type labeller struct {
	of     *labelling
	out    table.Writer
	schema table.Schema
	labels []*table.Column
	rows   int64
	start  int // the latest that has been passed
}

func (w *labeller) Write(batch *table.Batch) error {
	files := make([]int32, batch.Len())
	for i := range files {
		for starts := w.of.starts; w.start+1 < len(starts) && starts[w.start+1].row <= w.rows; {
			w.start++
		}
		files[i] = w.of.starts[w.start].file
		w.rows++
	}
	columns := slices.Clip(batch.Columns())
	for _, values := range w.labels {
		columns = append(columns, values.Take(files))
	}
	return w.out.Write(batch.WithColumns(w.schema, columns))
}
