package record

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// tap records a plugin's tables, and keeps those of an attempt only if it succeeds.
func (r *recorder) tap(ctx context.Context, step *plan.Step, node sdk.Node, op sdk.Op) error {
	found, _ := r.operations.Load(step)
	kept, isRecorded := found.(*Operation)
	if !isRecorded || kept.Tables == nil {
		return node.Run(ctx, op)
	}
	t := &tap{Op: op, recorder: r, kept: kept, files: map[string]*tableFile{}}
	err := node.Run(ctx, t)
	for port, file := range t.files {
		if closing := file.finish(); err == nil {
			err = closing
		}
		if kept.Tables[port] = file.Table; err != nil {
			delete(kept.Tables, port)
			file.discard()
		}
	}
	kept.Citations = t.citations
	return err
}

// tap stands between a plugin and the engine.
type tap struct {
	sdk.Op
	recorder *recorder
	kept     *Operation

	mu        sync.Mutex
	files     map[string]*tableFile
	citations []Citation
}

func (t *tap) Permit(ctx context.Context, effect sdk.Effect) error {
	t.mu.Lock()
	t.kept.HasEffect = true
	t.mu.Unlock()
	return t.Op.Permit(ctx, effect)
}

func (t *tap) Cite(c sdk.Citation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.Source = t.recorder.redact(c.Source)
	if c.Row < 0 {
		names := map[string]*[]string{sdk.ReadColumn: &t.kept.ReadColumns, sdk.ReadTable: &t.kept.ReadTables}[c.Unit]
		if names != nil && !slices.Contains(*names, c.Source) {
			*names = append(*names, c.Source)
		}
		return
	}
	if last := len(t.citations) - 1; last >= 0 {
		if before := t.citations[last]; before.Source == c.Source && before.Unit == c.Unit && c.Number-before.Number == c.Row-before.Row {
			return
		}
	}
	t.citations = append(t.citations, Citation(c))
}

func (t *tap) Rows(ctx context.Context, expressions ...string) (table.Reader, error) {
	rows, err := t.Op.Rows(ctx, expressions...)
	if err != nil || t.kept.Role == sdk.Sink {
		return rows, err
	}
	return lineage.Number(rows, 1), nil
}

func (t *tap) Output(port string, schema table.Schema) (table.Writer, error) {
	out, err := t.Op.Output(port, schema)
	if err != nil {
		return nil, err
	}
	file, err := t.recorder.create(schema)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.files[port] = file
	return tee{out, file}, nil
}

type tee struct {
	out  table.Writer
	file *tableFile
}

// Write strips the origins, which would mean something else to the next plugin.
func (t tee) Write(batch *table.Batch) error {
	if err := t.out.Write(batch.WithOrigins(nil)); err != nil {
		return err
	}
	return t.file.write(batch)
}
