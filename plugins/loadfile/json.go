package loadfile

import (
	"context"

	"github.com/weft/weft/plugins/internal/cell"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/jsonrows"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (p *plan) loadJSON(ctx context.Context, op sdk.Op, files []*file) error {
	documents := make([]jsonrows.File, len(files))
	for i, f := range files {
		text, err := f.source().AsText(f.Compression, p.encoding, op.Log())
		if err != nil {
			return err
		}
		documents[i] = jsonrows.File{Source: text, Lines: f.Format == format.JSONL, Records: p.records, Notation: p.rules}
	}
	var rows sdk.Collector
	defer rows.Close()
	// One file, read as it is, needs no first pass: each key is simply a column.
	plans := make([]map[string]jsonrows.Column, len(files))
	if len(files) > 1 || len(p.Types) > 0 || p.FileColumn != "" {
		schema, err := planColumns(ctx, documents, p.rules, plans)
		if err != nil {
			return err
		}
		if err := p.checkFileColumn(schema); err != nil {
			return err
		}
		if rows.Declare(schema); p.FileColumn != "" {
			rows.Declare(table.Schema{{Name: p.FileColumn, Type: table.Text, Traits: table.Traits{Optional: true}}})
		}
	}
	var done int64
	for i, f := range files {
		op.Cite(sdk.Citation{Row: done, Source: f.shown, Unit: "record", Number: 1})
		columnOf := func(key string) jsonrows.Column {
			if column, planned := plans[i][key]; planned {
				return column
			}
			return jsonrows.Column{Name: key}
		}
		documents[i].Retyped = p.citeMisfits(op, documents[i].Source, &done)
		var named table.Record
		err := documents[i].Read(ctx, p.Nulls, columnOf, func(row table.Record) error {
			if done++; p.FileColumn == "" {
				return rows.Add(row)
			}
			named = append(append(named[:0], row...), table.Named{Name: p.FileColumn, Value: table.TextValue(f.name)})
			return rows.Add(named)
		})
		if err != nil {
			return err
		}
	}
	return p.emit(ctx, op, &rows)
}

// citeMisfits gives the line of each column's first value that is not of the last run's type, since the run will then
// fail and show that value. It returns nil if there was no such run.
func (p *plan) citeMisfits(op sdk.Op, source input.Source, row *int64) func(string, table.Type, int64) {
	if len(p.rules.Shape) == 0 {
		return nil
	}
	first, open := *row, map[string]table.Type{}
	for _, field := range p.rules.Shape {
		open[field.Name] = field.Type
	}
	return func(column string, typ table.Type, offset int64) {
		if known, ok := open[column]; ok && known != table.Text && table.Widen(known, typ) == table.Text {
			delete(open, column)
			if line, err := source.LineAt(offset); err == nil {
				op.Cite(sdk.Citation{Row: *row, Source: source.Name, Unit: "line", Number: line})
				op.Cite(sdk.Citation{Row: *row + 1, Source: source.Name, Unit: "record", Number: *row - first + 2})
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
