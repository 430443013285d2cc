package record

import (
	"context"
	"sync"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type tappedNode struct {
	node     sdk.Node
	recorder *recorder
	kept     *Operation
}

// Run keeps the tables of an attempt only if it succeeds.
func (n *tappedNode) Run(ctx context.Context, op sdk.Op) error {
	if op.Info().Finishing {
		return n.node.Run(ctx, op)
	}
	t := &tap{Op: op, tappedNode: n, files: map[string]*tableFile{}}
	err := n.node.Run(ctx, t)
	for port, file := range t.files {
		if closing := file.finish(); err == nil {
			err = closing
		}
		if n.kept.Tables[port] = file.Table; err != nil {
			delete(n.kept.Tables, port)
			file.discard()
		}
	}
	n.kept.Citations = t.citations
	return err
}

// tap stands between a plugin and the engine.
type tap struct {
	sdk.Op
	*tappedNode

	mu        sync.Mutex
	files     map[string]*tableFile
	citations []Citation
}

func (t *tap) Info() sdk.Info {
	info := t.Op.Info()
	info.Traced = true
	return info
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
	return &numbering{Reader: rows}, nil
}

// numbering gives each row its place as its origin, which a plugin hands on.
type numbering struct {
	table.Reader
	count int
}

func (n *numbering) Next() (*table.Batch, error) {
	batch, err := n.Reader.Next()
	if err != nil {
		return nil, err
	}
	n.count += batch.Len()
	return Number(batch, 1, n.count-batch.Len()), nil
}

// Number gives a batch origins in a table, counted from 1, after so many earlier rows.
func Number(batch *table.Batch, of uint32, earlier int) *table.Batch {
	origins := make([]table.Origin, batch.Len())
	for i := range origins {
		origins[i] = table.Origin{Table: of, Row: uint64(earlier + i + 1)}
	}
	return batch.WithOrigins(origins)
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
