package sqlquery

import (
	"context"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// output takes a result to the node's port.
type output interface {
	database.Receiver
	// finish is called after the last row, once the database is closed.
	finish(context.Context) error
}

// stream emits rows as they come.
type stream struct {
	op         sdk.Op
	port       table.Writer
	schema     table.Schema
	builders   []*table.Builder
	rows, size int
}

func (s *stream) Columns(schema table.Schema) (err error) {
	s.schema, s.builders = schema, make([]*table.Builder, len(schema))
	s.port, err = s.op.Output(sdk.Out, schema)
	return err
}

func (s *stream) Row(values []table.Value) error {
	const cellBytes = 8
	for i, v := range values {
		if s.rows == 0 {
			s.builders[i] = table.NewBuilder(s.schema[i].Type, 0)
		}
		s.builders[i].Append(v)
		s.size += cellBytes + len(v.Text())
		if v.Type().IsList() {
			s.size += v.List().Size()
		}
	}
	s.rows++
	if s.size < crowd.Share(table.BatchBytes) {
		return nil
	}
	return s.flush()
}

func (s *stream) flush() error {
	if s.rows == 0 {
		return nil
	}
	columns := make([]*table.Column, len(s.builders))
	for i, builder := range s.builders {
		columns[i] = builder.Finish()
	}
	batch := table.NewBatch(s.schema, columns, s.rows)
	s.rows, s.size = 0, 0
	return s.port.Write(batch)
}

func (s *stream) finish(context.Context) error { return s.flush() }

// gathered emits rows once it has them all. That settles the types of SQLite's expressions, and frees the file's lock
// before any wait for a reader, who may itself be waiting for a sink on that file.
type gathered struct {
	op     sdk.Op
	rows   sdk.Collector
	record table.Record
	// clock is applied here, since one of SQLite's columns may hold times with a zone and without.
	clock zone.Clock
}

func (g *gathered) Columns(schema table.Schema) error {
	g.rows.Declare(schema)
	for _, field := range schema {
		g.record = append(g.record, table.Named{Name: field.Name})
	}
	return nil
}

func (g *gathered) Row(values []table.Value) error {
	for i, v := range values {
		g.record[i].Value = v
		if g.clock.Zone == nil {
			continue
		}
		var err error
		if g.record[i].Value, err = g.clock.Value(v); err != nil {
			return sdk.Failf("badInput", "column %q: %v", g.record[i].Name, err)
		}
	}
	return g.rows.Add(g.record)
}

func (g *gathered) finish(ctx context.Context) error { return g.rows.Emit(ctx, g.op, sdk.Out) }
