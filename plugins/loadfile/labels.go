package loadfile

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// label is a column that has one value for each file.
type label struct {
	table.Field
	values *table.Column
	texts  []string // as the folders have them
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

func isGlob(path string) bool { return glob.IsPattern(path) && !place.IsWeb(path) }

func (s *settings) addLabels(l *format.Load) (err error) {
	op := &labelling{Op: l.Op, settings: s}
	if *cmp.Or(s.FolderColumns, new(isGlob(s.Path))) {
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
			names.Append(table.TextValue(strings.ToValidUTF8(f.Name, "\uFFFD")))
		}
		op.labels = append(op.labels, label{table.Field{Name: s.FileColumn, Type: table.Text}, names.Finish(), nil})
	}
	l.Reaches = op.reach
	if len(op.labels) > 0 {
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
			if isZip(value) {
				value = strings.TrimSuffix(value, path.Ext(value))
			}
			at := columns.Find(unescape(name))
			if at < 0 {
				at, columns, texts = len(columns), append(columns, table.Field{Name: unescape(name)}), append(texts, make([]string, len(files)))
			}
			if value != format.NullFolder && !slices.Contains(rules.Nulls, unescape(value)) {
				texts[at][i] = unescape(value)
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
			// The notation is that of the cells, and a folder's 1.5 stays what partitionBy wrote.
			value, ok := rules.ParseIn(cell.Plain, text, field.Type)
			if !ok {
				value, ok = rules.Parse(text, field.Type)
			}
			if text == "" {
				value = table.Value{}
			} else if !ok {
				return nil, sdk.Failf("badInput", "%s: %s", files[i].Path, cell.Misfit(text, field.Name, field.Type))
			}
			values.Append(value)
		}
		labels = append(labels, label{field, values.Finish(), texts[at]})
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
		case w.schema[at].Type == table.Null:
			w.schema[at].Type = added.Type
			fallthrough
		default:
			w.shared = append(w.shared, sharedColumn{at, added})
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
	shared []sharedColumn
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
	columns := slices.Clone(batch.Columns())
	for _, shared := range w.shared {
		var err error
		if columns[shared.at], err = shared.fill(columns[shared.at], w.schema[shared.at].Type, files); err != nil {
			return err
		}
	}
	for _, values := range w.labels {
		columns = append(columns, values.Take(files))
	}
	return w.out.Write(batch.WithColumns(w.schema, columns))
}

// sharedColumn is one that both the folders and some of the files have.
type sharedColumn struct {
	at int
	label
}

// fill gives the folder's value to the rows that have none of their own.
func (s sharedColumn) fill(own *table.Column, typ table.Type, files []int32) (*table.Column, error) {
	if own.Type() == typ && !slices.Contains(own.Nulls(), true) {
		return own, nil
	}
	filled := table.NewBuilder(typ, len(files))
	for row, file := range files {
		value := own.Value(row)
		if text := s.texts[file]; value.IsNull() && text != "" {
			var ok bool
			if value, ok = cell.Parse(text, typ); !ok {
				return nil, sdk.Failf("badInput", "the folder %s=%s does not fit the files' own column, which is of type %s; set types, or folderColumns = false", s.Name, text, typ)
			}
		}
		filled.Append(value)
		filled.SetStyle(own.Style(row))
	}
	return filled.Finish(), nil
}
