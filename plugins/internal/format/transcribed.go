package format

import (
	"bufio"
	"context"
	stdcsv "encoding/csv"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/format/csv"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// A format whose cells are all text is transcribed to CSV, and so typed by exactly the same rules. The transcript's
// first column has each row's line in the file.
const lineColumn = "(line in the file)"

// transcriptDelimiter is a tab, since a comma or a semicolon would be taken as a sign of how 1,500 is meant.
const transcriptDelimiter = '\t'

// transcript takes a file's rows. A row may have fewer cells than there are columns in the end.
type transcript struct {
	out *bufio.Writer
	row []byte
}

// add takes an empty cell for null.
func (t *transcript) add(line int64, cells []string) error {
	t.row = strconv.AppendInt(t.row[:0], line, 10)
	for _, text := range cells {
		t.row = appendQuoted(append(t.row, transcriptDelimiter), text)
	}
	_, err := t.out.Write(append(t.row, '\n'))
	return err
}

func appendQuoted(dst []byte, text string) []byte {
	if !strings.ContainsAny(text, "\t\"\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// transcriber gives a file's rows, and returns its columns. It may call fresh again to start over.
type transcriber func(text input.Source, fresh func() *transcript) (columns table.Schema, _ error)

// readTranscribed takes a count that transcribe raises when it learns what makes the rows so far void.
func (l *Load) readTranscribed(ctx context.Context, revision *int, transcribe transcriber) error {
	var copies place.Copies
	defer copies.Close()
	sources, columns := make([]csv.File, len(l.Files)), make([]table.Schema, len(l.Files))
	t := &transcript{out: bufio.NewWriterSize(nil, 64<<10)}
	revisions := slices.Repeat([]int{-1}, len(l.Files))
	for range 2 { // the first round learns all that there is to learn
		for i, f := range l.Files {
			if revisions[i] == *revision {
				continue
			}
			revisions[i] = *revision
			text, err := l.text(f)
			if err != nil {
				return err
			}
			body, err := copies.Add(func(fresh func() io.Writer) (err error) {
				if columns[i], err = transcribe(text, func() *transcript { t.out.Reset(fresh()); return t }); err != nil {
					return text.Locate(err)
				}
				return t.out.Flush()
			})
			if err != nil {
				return err
			}
			sources[i] = transcriptOf(f.Path, columns[i], body)
		}
	}
	return l.emitTranscripts(ctx, sources, columns)
}

func transcriptOf(name string, columns table.Schema, body place.Copy) csv.File {
	header := []byte(lineColumn)
	for _, field := range columns {
		header = appendQuoted(append(header, transcriptDelimiter), field.Name)
	}
	source := input.Source{Name: name, Open: func() (io.ReadCloser, error) {
		rows, err := body.Open()
		return io.NopCloser(io.MultiReader(strings.NewReader(string(header)+"\n"), rows)), err
	}}
	source.LineOf = func(offset int64) (line int64, _ error) {
		text, err := source.Open()
		if err != nil {
			return 0, err
		}
		defer text.Close()
		rows := stdcsv.NewReader(text)
		rows.Comma = transcriptDelimiter
		for rows.FieldsPerRecord, rows.ReuseRecord = -1, true; rows.InputOffset() <= offset; {
			row, err := rows.Read()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return 0, err
			}
			line, _ = strconv.ParseInt(row[0], 10, 64)
		}
		return max(line, 1), nil
	}
	dialect := csv.Exact()
	dialect.Delimiter = transcriptDelimiter
	return csv.File{Source: source, Dialect: dialect}
}

func (l *Load) emitTranscripts(ctx context.Context, sources []csv.File, columnsOfEach []table.Schema) error {
	var columns table.Schema
	required := map[int]int{} // by how many files
	for _, own := range columnsOfEach {
		var positions []int
		columns, positions = cell.Combine(columns, own)
		for i, at := range positions {
			if !own[i].Optional {
				required[at]++
			}
		}
	}
	// Asked here, so that its failure does not list lineColumn.
	givenTypes, err := l.Rules.GivenTypes(columns)
	if err != nil {
		return err
	}
	rules := l.Rules
	rules.Types, rules.NullFill = maps.Clone(rules.Types), true
	rules.Types[lineColumn] = table.Text
	if len(columns) == 0 {
		rules.Elsewhere = table.Schema{}
		for name := range l.Rules.Types {
			rules.Elsewhere = append(rules.Elsewhere, table.Field{Name: name})
		}
	}
	for at, given := range givenTypes {
		if field := columns[at]; field.Type != table.Null && given == table.Null {
			rules.Types[field.Name] = field.Type
		}
	}
	rows, err := csv.Survey(ctx, sources, rules, l.Op.Log())
	if err != nil {
		return err
	}
	schema := slices.Clone(rows.Schema()[1:])
	for i, at := range columns.Match(schema) {
		schema[i].Optional = required[at] < len(sources)
	}
	out, err := l.Op.Output(sdk.Out, schema)
	if err != nil {
		return err
	}
	var done int64
	cites := l.needsLines(schema)
	return rows.Read(ctx, func(i int, batch *table.Batch) error {
		for row, before := 0, int64(-1); cites && row < batch.Len(); row++ {
			line, _ := strconv.ParseInt(batch.Column(0).Text(row), 10, 64)
			if line != before+1 {
				l.Op.Cite(sdk.Citation{Row: done + int64(row), Source: l.Files[i].Path, Unit: "line", Number: line})
			}
			before = line
		}
		l.Reaches(i, done)
		done += int64(batch.Len())
		l.Op.Progress(done, rows.Rows())
		return out.Write(batch.WithColumns(schema, batch.Columns()[1:]))
	})
}
