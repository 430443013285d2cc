package inorder

import (
	"context"
	"io"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/sdk/table"
)

// maxPrinted is the size past which a batch is printed in parts.
const maxPrinted = 4 * table.BatchBytes

// Print writes the text of each batch to out, and returns the number of rows. Each worker gets a function from
// newPrinter, which may reuse its memory from call to call, and must keep nothing of a batch. No batch that it gets,
// and no write, is empty.
func Print(ctx context.Context, out io.Writer, rows table.Reader, newPrinter func() func(*table.Batch) []byte) (int64, error) {
	source := &parts{rows: rows}
	err := Run(ctx, func() Worker { return &printWorker{parts: source, print: newPrinter(), out: out} })
	return source.count, err
}

type parts struct {
	rows        table.Reader
	whole       *table.Batch
	start, step int
	count       int64
}

func (p *parts) next(lender *arena.Arena) (*table.Batch, error) {
	for p.whole == nil || p.start == p.whole.Len() {
		batch, err := nextIn(lender, p.rows)
		if err != nil {
			return nil, err
		}
		p.whole, p.start, p.step = batch, 0, batch.Len()/(batch.Size()/crowd.Share(maxPrinted)+1)+1
		p.count += int64(batch.Len())
		if p.step < batch.Len() {
			*lender = arena.Arena{} // other workers may still be printing its parts when this one takes again
		}
	}
	start := p.start
	p.start = min(start+p.step, p.whole.Len())
	return p.whole.Slice(start, p.start), nil
}

func nextIn(lender *arena.Arena, rows table.Reader) (*table.Batch, error) {
	if borrower, ok := rows.(arena.Reader); ok {
		lender.Reset()
		return borrower.NextIn(lender)
	}
	return rows.Next()
}

type printWorker struct {
	lender arena.Arena
	parts  *parts
	print  func(*table.Batch) []byte
	out    io.Writer
	batch  *table.Batch
	text   []byte
}

func (w *printWorker) Take() (err error) {
	w.batch, err = w.parts.next(&w.lender)
	return err
}

func (w *printWorker) Work() error {
	w.text = w.print(w.batch)
	return nil
}

func (w *printWorker) Hand() (err error) {
	if len(w.text) > 0 {
		_, err = w.out.Write(w.text)
	}
	return err
}
