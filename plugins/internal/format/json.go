package format

import (
	"context"
	"io"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/plugins/internal/format/jsonrows"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// records is JSON and JSON lines.
type records struct{}

func (records) isText() bool { return true }

func (records) readsWith(r *Reading) ([]string, *sdk.Problem) {
	return []string{"records"}, parsed(new([]string), "records", r.Records, jsonrows.ParsePath)
}

func (records) Read(ctx context.Context, l *Load) error {
	documents := make([]jsonrows.File, len(l.Files))
	for i, f := range l.Files {
		text, err := l.text(f)
		if err != nil {
			return err
		}
		documents[i] = jsonrows.File{Source: text, Lines: f.Format.Name == "jsonl", Notation: l.Rules}
		parsed(&documents[i].Records, "records", l.Records, jsonrows.ParsePath)
	}
	var rows sdk.Collector
	defer rows.Close()
	// One file, read as it is, needs no first pass: each key is simply a column.
	plans := make([]map[string]jsonrows.Column, len(l.Files))
	if len(l.Files) > 1 || len(l.Rules.Types) > 0 {
		schema, err := planColumns(ctx, documents, l.Rules, plans)
		if err != nil {
			return err
		}
		rows.Declare(schema)
	}
	var done int64
	add := func(row table.Record) error {
		done++
		return rows.Add(row)
	}
	addRows := func(batch *table.Batch, counts []int) error {
		done += int64(batch.Len())
		return rows.AddRows(batch, counts)
	}
	for i, f := range l.Files {
		l.Reaches(i, done)
		documents[i].AddRows = addRows
		if documents[i].Lines && documents[i].Records == nil && (l.Op.Info().Traced || l.WantsLines) {
			documents[i].Jumped = func(line int64) { l.Op.Cite(sdk.Citation{Row: done, Source: f.Path, Unit: "line", Number: line}) }
		} else {
			l.Op.Cite(sdk.Citation{Row: done, Source: f.Path, Unit: "record", Number: 1})
			documents[i].Retyped = l.citeMisfits(documents[i].Source, &done)
		}
		columnOf := func(key string) jsonrows.Column {
			if column, planned := plans[i][key]; planned {
				return column
			}
			return jsonrows.Column{Name: key}
		}
		if err := documents[i].Read(ctx, l.Rules.Nulls, columnOf, add); err != nil {
			return err
		}
	}
	return l.emit(ctx, &rows)
}

func (records) writesWith(*Writing) ([]string, *sdk.Problem) { return nil, nil }

func (records) write(ctx context.Context, out io.Writer, j Job) (int64, error) {
	if j.Name == "jsonl" {
		return jsonrows.WriteLines(ctx, out, j.Tables[0].Rows)
	}
	return jsonrows.WriteList(ctx, out, j.Tables[0].Rows)
}

// citeMisfits gives the line of each column's first value that is not of the last run's type, since the run will then
// fail and show that value. It returns nil if there was no such run.
func (l *Load) citeMisfits(source input.Source, row *int64) func(string, table.Type, int64) {
	if len(l.Rules.Shape) == 0 {
		return nil
	}
	first, open := *row, map[string]table.Type{}
	for _, field := range l.Rules.Shape {
		open[field.Name] = field.Type
	}
	return func(column string, typ table.Type, offset int64) {
		if known, ok := open[column]; ok && known != table.Text && table.Widen(known, typ) == table.Text {
			delete(open, column)
			if line, err := source.LineAt(offset); err == nil {
				l.Op.Cite(sdk.Citation{Row: *row, Source: source.Name, Unit: "line", Number: line})
				l.Op.Cite(sdk.Citation{Row: *row + 1, Source: source.Name, Unit: "record", Number: *row - first + 2})
			}
		}
	}
}

// planColumns matches the keys of the files with each other and with types. It fills in each file's plan, and
// returns all the columns, with the types that were given.
func planColumns(ctx context.Context, files []jsonrows.File, rules cell.Rules, plans []map[string]jsonrows.Column) (table.Schema, error) {
	var schema table.Schema
	keys, targets := make([]table.Schema, len(files)), make([][]int, len(files))
	for i, f := range files {
		var err error
		if keys[i], err = f.Keys(ctx); err != nil {
			return nil, err
		}
		if schema, targets[i] = cell.Combine(schema, keys[i]); len(schema) > input.MaxColumns {
			return nil, f.Locate(input.ManyColumns(0))
		}
	}
	types, err := rules.GivenTypes(schema)
	if err != nil {
		return nil, err
	}
	for at, typ := range types {
		schema[at].Type, schema[at].Optional = typ, true
	}
	for i := range files {
		plans[i] = make(map[string]jsonrows.Column, len(keys[i]))
		for k, at := range targets[i] {
			plans[i][keys[i][k].Name] = jsonrows.Column{Name: schema[at].Name, Type: schema[at].Type}
		}
	}
	return schema, nil
}
