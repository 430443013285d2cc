package jsonrows

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// chunking cuts JSON lines into chunks, which become columns on every core.
type chunking struct {
	*reading
	ctx    context.Context
	source io.Reader
	carry  []byte // read, but in no chunk yet
	offset int64  // of carry
	ended  bool
}

// chunkWorker leaves a chunk that is not regular to the reader of single records, which also words every mistake.
type chunkWorker struct {
	*chunking
	text    []byte // with the next chunk's first byte, if there is one
	size    int    // without it
	start   int64
	rest    io.Reader // set if the file could not be cut, and so is this chunk's to its end
	builder columnBuilder
	batch   *table.Batch // nil unless it is regular
}

func (r *reading) readChunks(ctx context.Context, source io.Reader) error {
	c := &chunking{reading: r, ctx: ctx, source: source}
	return inorder.Run(ctx, func() inorder.Worker { return &chunkWorker{chunking: c, builder: columnBuilder{reading: r}} })
}

func (w *chunkWorker) Take() (err error) {
	if w.ended {
		return io.EOF
	}
	size := 4 * w.file.bufferSize()
	w.text, w.ended, err = input.Fill(append(w.text[:0], w.carry...), w.source, max(1, crowd.Share(size)))
	if w.size, w.start = len(w.text), w.offset; w.ended || err != nil {
		return err
	}
	if w.size = lastBoundary(w.text); w.size < 0 {
		w.rest, w.ended = w.source, true
		return nil
	}
	w.carry, w.offset, w.text = append(w.carry[:0], w.text[w.size:]...), w.offset+int64(w.size), w.text[:w.size+1]
	return nil
}

// lastBoundary finds a line that starts with { after one that ends with }, or returns -1. Within a record a comma would
// stand between the two, and no text holds a line break.
func lastBoundary(text []byte) int {
	for {
		at := bytes.LastIndex(text, []byte("\n{"))
		if at < 0 {
			return -1
		}
		if text = text[:at]; bytes.HasSuffix(bytes.TrimRight(text, " \t\r\n"), []byte("}")) {
			return at + 1
		}
	}
}

func (w *chunkWorker) Work() error {
	if w.batch = nil; w.rest == nil && w.file.AddRows != nil {
		w.batch = w.builder.build(w.text[:w.size])
	}
	return nil
}

func (w *chunkWorker) Hand() error {
	if w.batch != nil && w.isAsBefore() {
		counts := make([]int, len(w.builder.columns))
		for i, c := range w.builder.columns {
			counts[i] = c.count
		}
		w.reach(w.line)
		w.line, w.expectedLine = w.line+int64(w.batch.Len()), w.line+int64(w.batch.Len())
		return w.file.AddRows(w.batch, counts)
	}
	s := &scanner{source: w.rest, readSize: w.file.bufferSize(), buffer: w.text, offset: w.start, ended: w.rest == nil}
	if w.rest == nil && w.size < len(w.text) {
		s.stop = w.size
	}
	return w.readLines(w.ctx, s)
}

// isAsBefore reports whether the chunk brings no key and no type that must be told of with its offset.
func (w *chunkWorker) isAsBefore() bool {
	return !slices.ContainsFunc(w.builder.columns, func(c *chunkColumn) bool {
		known := w.known[c.key]
		if known == nil {
			return true
		}
		typ := c.cellType()
		return w.file.Retyped != nil && typ != table.Null && typ != known.latest && (!typ.IsNumber() || !known.latest.IsNumber())
	})
}
