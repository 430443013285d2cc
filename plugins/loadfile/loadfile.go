// Package loadfile is the load-file node: it reads a file, or all that a glob matches, as one table.
package loadfile

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cite"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/s3"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "load-file", Role: sdk.Source, ReadsFiles: true,
		Help:    "Reads a CSV, TSV, JSON, JSONL, xlsx or Parquet file, or every file that a glob matches, as one table.",
		Example: sdk.Example{Settings: `path = "people.csv"`, Files: map[string]string{"people.csv": "name,age\nInes,41\n"}},
	})
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	p, problems := s.plan()
	if len(problems) > 0 {
		return format.Failure(&problems[0])
	}
	var err error
	p.rules.Shape = op.Info().Shape
	if p.rules.Clock, err = zone.ClockOf(op.Info().Timezone, op.Info().RepeatedTime); err != nil {
		return err
	}
	if len(p.fixed) > 0 {
		op = fixing{op, p.fixed, new(cite.Places)}
	}
	if s3.IsPath(s.Path) {
		return p.loadObjects(ctx, op)
	}
	files, err := find(ctx, op.Info(), s.Path)
	if err != nil {
		return err
	}
	if err = p.load(ctx, op, files); err != nil {
		// A file that is being written looks malformed, and that would be the wrong thing to report.
		for _, f := range files {
			if f.changed() {
				return f.source().Changed()
			}
		}
	}
	return err
}

// loadObjects fetches each object once, since most formats are read more often.
func (p *plan) loadObjects(ctx context.Context, op sdk.Op) error {
	copies, err := scratch.Create()
	if err != nil {
		return sdk.Failf("io", "%v", err)
	}
	defer copies.Close()
	objects, err := p.S3.Fetch(ctx, p.Path, copies)
	if err != nil {
		return err
	}
	files, offset := make([]*file, len(objects)), int64(0)
	for i, object := range objects {
		files[i] = &file{shown: object.Path, name: object.Name, modified: object.Modified, fetched: io.NewSectionReader(copies, offset, object.Size)}
		offset += object.Size
	}
	return p.load(ctx, op, files)
}

func (p *plan) load(ctx context.Context, op sdk.Op, files []*file) error {
	if err := checkAge(op.Info(), files); err != nil {
		return err
	}
	for _, f := range files {
		var problem *sdk.Problem
		if f.Choice, problem = p.choose(f.shown); problem != nil {
			return format.Failure(problem)
		}
		if f.Family() != files[0].Family() {
			return sdk.Failf("badInput", "%s and %s cannot be read together; load each format in a node of its own, and union them", files[0].shown, f.shown)
		}
	}
	switch files[0].Family() {
	case format.JSON:
		return p.loadJSON(ctx, op, files)
	case format.XLSX:
		return p.loadWorkbooks(ctx, op, files)
	case format.Parquet:
		return p.loadParquet(ctx, op, files)
	}
	return p.loadCSV(ctx, op, files)
}

// output is the node's port.
type output struct {
	op          sdk.Op
	port        table.Writer
	schema      table.Schema
	namesFiles  bool
	done, total int64
}

// output announces the columns, with fileColumn.
func (p *plan) output(op sdk.Op, schema table.Schema, total int64) (*output, error) {
	if err := p.checkFileColumn(schema); err != nil {
		return nil, err
	}
	if p.FileColumn != "" {
		schema = append(slices.Clip(schema), table.Field{Name: p.FileColumn, Type: table.Text})
	}
	port, err := op.Output(sdk.Out, schema)
	return &output{op: op, port: port, schema: schema, namesFiles: p.FileColumn != "", total: total}, err
}

func (o *output) write(f *file, batch *table.Batch) error {
	o.done += int64(batch.Len())
	o.op.Progress(o.done, o.total)
	if o.namesFiles {
		names := table.Repeat(table.TextValue(f.name), batch.Len())
		batch = batch.WithColumns(o.schema, append(slices.Clip(batch.Columns()), names))
	}
	return o.port.Write(batch)
}

func (p *plan) checkFileColumn(columns table.Schema) error {
	at := columns.Find(p.FileColumn)
	if p.FileColumn == "" || at < 0 {
		return nil
	}
	failure := sdk.Failf("badInput", "%s already has a column %q; give fileColumn another name", p.Path, columns[at].Name)
	failure.Place = sdk.At("fileColumn")
	return failure
}

// emit is [sdk.Collector.Emit], with this node's remedy for numbers that do not widen.
func (p *plan) emit(ctx context.Context, op sdk.Op, rows *sdk.Collector) error {
	err := rows.Emit(ctx, op, sdk.Out)
	if failure, ok := errors.AsType[*sdk.Failure](err); ok && failure.Code == "badInput" && strings.HasPrefix(failure.Message, "column ") {
		return sdk.Failf("badInput", "%s: %v, by setting types", p.Path, err)
	}
	return err
}
