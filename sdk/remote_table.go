package sdk

import (
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/sdk/table"
)

var (
	_ arena.Reader = (*remoteReader)(nil)
	_ arena.Writer = (*remoteWriter)(nil)
)

type remoteReader struct {
	frames io.Reader
	schema table.Schema
	err    error
}

func (r *remoteReader) Schema() table.Schema { return r.schema }

func (r *remoteReader) Next() (*table.Batch, error) { return r.NextIn(nil) }

func (r *remoteReader) NextIn(lender *arena.Arena) (*table.Batch, error) {
	if r.err != nil {
		return nil, r.err
	}
	batch, err := arrowio.ReadIn(lender, r.frames, r.schema)
	if r.err = err; err != nil && !errors.Is(err, io.EOF) {
		r.err = fmt.Errorf("an input did not end clean: %w", err)
	}
	return batch, r.err
}

type remoteWriter struct {
	conn   net.Conn
	schema table.Schema
}

func (w *remoteWriter) Write(batch *table.Batch) error {
	if err := arrowio.Fits(batch, w.schema); err != nil {
		return err
	}
	return arrowio.Send(w.conn, batch)
}

func (*remoteWriter) KeepsNothing() {}
