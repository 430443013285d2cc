package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/weft/weft/internal/arena"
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

// parquetFile is what has been learnt from one file's footer.
type parquetFile struct {
	schema  table.Schema // after types
	canSkip []bool
	filters bool
}

func (columnar) Read(ctx context.Context, l *Load) error {
	op, info := l.Op, l.Op.Info()
	files, total, err := l.readFooters(ctx)
	if err != nil {
		return err
	}
	stack := stackOf(files)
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
	leaveUnread(files, stack.Schema(), info)
	stack = stackOf(files)
	out, err := op.Output(sdk.Out, stack.Schema())
	if err != nil {
		return err
	}
	var written, passed int64
	for i, f := range l.Files {
		var done int64 // of the file
		l.Reaches(i, written)
		op.Cite(sdk.Citation{Row: written, Source: f.Path, Unit: "row", Number: 1})
		part := parquet.Selection{Omit: func(rows int64) {
			done += rows
			op.Omit(rows)
		}}
		_, part.Lend = out.(arena.Writer)
		for _, field := range files[i].schema {
			part.Unread = append(part.Unread, field.Unread != table.Null)
		}
		if files[i].filters {
			part.Filters = info.Wanted.Filters
		}
		emit := func(batch *table.Batch) error {
			typed, err := l.retype(batch, files[i].schema, int(done))
			if err != nil {
				return sdk.Failf("badInput", "%s, %v", f.Path, err)
			}
			if typed, err = stack.Fit(i, typed); err != nil {
				return sdk.Failf("badInput", "%s: %v, by setting types", f.Path, err)
			}
			done, written = done+int64(batch.Len()), written+int64(batch.Len())
			op.Progress(passed+done, total)
			return out.Write(typed)
		}
		if err := f.withParquet(l.Rules, func(stored *parquet.File) error { return stored.Read(ctx, part, emit) }); err != nil {
			return err
		}
		passed += done
	}
	return nil
}

func (l *Load) readFooters(ctx context.Context) (files []parquetFile, rows int64, _ error) {
	var headers cell.Headers
	info := l.Op.Info()
	for _, f := range l.Files {
		if err := f.withParquet(l.Rules, func(stored *parquet.File) error {
			file := parquetFile{schema: slices.Clone(stored.Schema()), filters: len(l.Rules.Nulls) == 0 && stored.CanFilter(info.Wanted.Filters)}
			for at, typ := range l.Rules.TypesOf(file.schema) {
				file.canSkip = append(file.canSkip, stored.CanSkip(at, info))
				file.schema[at].FitsFloat = info.Wanted.Widened && typ == table.Null && stored.FitsFloat(at)
				file.filters = file.filters && !info.MustRead(file.schema[at])
				if typ == table.Null && file.schema[at].Type == table.Datetime && l.Rules.Clock.Zone != nil {
					typ = table.Timestamp // so that it stacks with another file's
				}
				file.schema[at].Type = cmp.Or(typ, file.schema[at].Type)
			}
			files, rows = append(files, file), rows+stored.Rows()
			return cmp.Or(headers.Add(l.Rules, f.Path, file.schema), ctx.Err())
		}); err != nil {
			return nil, 0, err
		}
	}
	return files, rows, nil
}

func stackOf(files []parquetFile) *stacking.Plan {
	schemas := make([]table.Schema, len(files))
	for i, f := range files {
		schemas[i] = f.schema
	}
	return stacking.New(schemas...)
}

// leaveUnread marks the columns that every file can skip. Where the files' types differ, all cells must be widened.
func leaveUnread(files []parquetFile, stacked table.Schema, info sdk.Info) {
	isRead, targets, isWidened := make([]bool, len(stacked)), make([][]int, len(files)), false
	for i, f := range files {
		targets[i] = stacked.Match(f.schema)
		for own, at := range targets[i] {
			if at < 0 || f.schema[own].Type != stacked[at].Type {
				isWidened = true
			}
			if at >= 0 {
				isRead[at] = isRead[at] || !f.canSkip[own] || f.schema[own].Type != stacked[at].Type || info.MustRead(stacked[at])
			}
		}
	}
	for i, f := range files {
		files[i].filters = f.filters && !isWidened
		for own, at := range targets[i] {
			if at >= 0 && !isRead[at] {
				f.schema[own] = f.schema[own].AsUnread()
			}
		}
	}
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
		if field.Type == columns[at].Type() && (len(l.Rules.Nulls) == 0 || field.Type == table.Null) {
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
