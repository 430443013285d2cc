package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/format/parquet"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// columnar is Parquet.
type columnar struct{}

func (columnar) isText() bool { return false }

func (columnar) readsWith(*Reading) ([]string, *sdk.Problem) { return nil, nil }

func (columnar) writesWith(*Writing) ([]string, *sdk.Problem) { return nil, nil }

func (columnar) write(ctx context.Context, out io.Writer, j Job) (int64, error) {
	return parquet.Write(ctx, out, j.Tables[0].Rows)
}

func (columnar) Read(ctx context.Context, l *Load) error {
	op, files := l.Op, l.Files
	schemas, total := make([]table.Schema, len(files)), int64(0)
	var headers cell.Headers
	for i, f := range files {
		err := f.withParquet(l.Rules, func(stored *parquet.File) error {
			schemas[i], total = slices.Clone(stored.Schema()), total+stored.Rows()
			for at, typ := range l.Rules.TypesOf(schemas[i]) {
				if typ == table.Null && schemas[i][at].Type == table.Datetime && l.Rules.Clock.Zone != nil {
					typ = table.Timestamp // so that it stacks with another file's
				}
				schemas[i][at].Type = cmp.Or(typ, schemas[i][at].Type)
			}
			return cmp.Or(headers.Add(l.Rules, f.Path, schemas[i]), ctx.Err())
		})
		if err != nil {
			return err
		}
	}
	stack := stacking.New(schemas...)
	if err := stack.Err(); err != nil {
		return sdk.Failf("badInput", "%s: %v", l.Path, err)
	}
	if _, err := l.Rules.GivenTypes(stack.Schema()); err != nil {
		return err
	}
	if asText := stack.AsText(); len(asText) > 0 {
		op.Log().Info("values of several types became text in " + suggest.List(asText))
	}
	if at := slices.IndexFunc(stack.Schema(), func(f table.Field) bool { return f.Type == table.Bytes }); at >= 0 && len(l.Rules.Types) == 0 {
		op.Log().Info(fmt.Sprintf(`column %q is stored as bytes; if it holds text, set types = { %[1]q = "text" }`, stack.Schema()[at].Name))
	}
	out, err := op.Output(sdk.Out, stack.Schema())
	var earlier int64
	for i, f := range files {
		if err != nil {
			break
		}
		l.Reaches(i, earlier)
		op.Cite(sdk.Citation{Row: earlier, Source: f.Path, Unit: "row", Number: 1})
		done := 0
		emit := func(batch *table.Batch) error {
			typed, err := l.retype(batch, schemas[i], done)
			if err != nil {
				return sdk.Failf("badInput", "%s, %v", f.Path, err)
			}
			if typed, err = stack.Fit(i, typed); err != nil {
				return sdk.Failf("badInput", "%s: %v, by setting types", f.Path, err)
			}
			done += batch.Len()
			op.Progress(earlier+int64(done), total)
			return out.Write(typed)
		}
		err = f.withParquet(l.Rules, func(stored *parquet.File) error { return stored.Read(ctx, emit) })
		earlier += int64(done)
	}
	return err
}

func (f File) withParquet(rules cell.Rules, do func(*parquet.File) error) error {
	return f.withBlob(func(blob input.Blob) error {
		stored, err := parquet.Open(blob, rules)
		if err != nil {
			return err
		}
		return do(stored)
	})
}

// retype applies types and nulls to a batch that follows done rows.
func (l *Load) retype(batch *table.Batch, schema table.Schema, done int) (*table.Batch, error) {
	columns := slices.Clone(batch.Columns())
	for at, field := range schema {
		if field.Type == columns[at].Type() && len(l.Rules.Nulls) == 0 {
			continue
		}
		typed := table.NewBuilder(field.Type, batch.Len())
		for row := range batch.Len() {
			value, err := l.Rules.Convert(columns[at].Value(row), field.Name, field.Type)
			if err != nil {
				return nil, fmt.Errorf("row %d: %w", done+row+1, err)
			}
			typed.Append(value)
		}
		columns[at] = typed.Finish()
	}
	return batch.WithColumns(schema, columns), nil
}
