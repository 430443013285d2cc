package parquet

import (
	"errors"
	"io"
	"slices"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/sdk/table"
)

// groupWriter encodes one row group at a time, but for its decimals.
type groupWriter struct {
	*writing
	encoder chunkEncoder
	batches []*table.Batch // each becomes a page
	group   rowGroup
	stored  []byte
	own     []digits
}

func (w *groupWriter) Take() error {
	const smallestPage = table.BatchBytes / 4
	var scraps []*table.Batch
	w.batches, w.group = nil, rowGroup{}
	endPage := func() {
		if len(scraps) > 0 {
			w.batches, scraps = append(w.batches, table.Concat(w.rows.Schema(), scraps...)), nil
		}
	}
	limit := max(1, crowd.Share(w.groupBytes))
	for size, paged := 0, 0; size < limit || (w.group.rows < fewestRows && size < 4*limit); {
		batch, err := w.rows.Next()
		if errors.Is(err, io.EOF) && w.group.rows > 0 {
			break
		} else if err != nil {
			return err
		}
		if batch.Len() > 0 {
			scraps, size, w.group.rows = append(scraps, batch), size+batch.Size(), w.group.rows+batch.Len()
		}
		if size-paged >= smallestPage {
			paged = size
			endPage()
		}
	}
	endPage()
	return nil
}

func columnOf(batches []*table.Batch, at int) []*table.Column {
	parts := make([]*table.Column, len(batches))
	for i, batch := range batches {
		parts[i] = batch.Column(at)
	}
	return parts
}

func (w *groupWriter) Work() error {
	columns := w.rows.Schema()
	w.stored, w.group.chunks, w.own = w.stored[:0], make([]chunk, len(columns)), make([]digits, len(columns))
	for at, field := range columns {
		if !holdsDecimals(field) {
			w.stored, w.group.chunks[at] = w.encoder.encode(w.stored, columnOf(w.batches, at), 0)
			continue
		}
		for _, batch := range w.batches {
			w.own[at].add(batch.Column(at), &w.encoder.shredded)
		}
	}
	return nil
}

var pagesSchema = table.Schema{{Name: "pages", Type: table.Bytes}}

func (w *groupWriter) Hand() error {
	w.group.parts = len(w.batches)
	if w.groups = append(w.groups, w.group); w.decimals == nil {
		_, err := w.out.Write(w.stored)
		return err
	}
	var kept table.Schema
	for _, at := range w.decimals {
		d := &w.digits[at]
		d.whole, d.scale = max(d.whole, w.own[at].whole), max(d.scale, w.own[at].scale)
		if err := d.fitAny(w.rows.Schema()[at]); err != nil {
			return err
		}
		kept = append(kept, w.rows.Schema()[at])
	}
	pages := table.NewTexts(table.Bytes, []int32{0, int32(len(w.stored))}, w.stored, nil)
	w.stored = make([]byte, 0, len(w.stored)*9/8) // the spool may hold on to these
	err := w.waiting.Write(table.NewBatch(pagesSchema, []*table.Column{pages}, 1))
	for i := 0; i < len(w.batches) && err == nil; i++ {
		columns := make([]*table.Column, len(kept))
		for k, at := range w.decimals {
			columns[k] = w.batches[i].Column(at)
		}
		err = w.waiting.Write(table.NewBatch(kept, columns, w.batches[i].Len()))
	}
	return err
}

// waitingLine is the row groups that have waited for their scales.
type waitingLine struct {
	*writing
	scales               []int
	nextGroup, nextBatch int
}

// decimalWriter encodes a row group's decimals, and writes them among its other columns.
type decimalWriter struct {
	*waitingLine
	encoder    chunkEncoder
	group      rowGroup
	firstBatch int
	others     []byte
	stored     []byte
}

func (w *decimalWriter) Take() error {
	if w.nextGroup == len(w.groups) {
		return io.EOF
	}
	w.group, w.firstBatch = w.groups[w.nextGroup], w.nextBatch
	w.nextGroup, w.nextBatch = w.nextGroup+1, w.nextBatch+1+w.group.parts
	return nil
}

func (w *decimalWriter) Work() (err error) {
	batches := make([]*table.Batch, 1+w.group.parts)
	for i := range batches {
		if batches[i], err = w.waiting.Batch(w.firstBatch + i); err != nil {
			return err
		}
	}
	w.others, w.stored = batches[0].Column(0).Data(), w.stored[:0]
	for k, at := range w.decimals {
		w.stored, w.group.chunks[at] = w.encoder.encode(w.stored, columnOf(batches[1:], k), w.scales[at])
	}
	return nil
}

func (w *decimalWriter) Hand() error {
	stored := w.stored
	for at, c := range w.group.chunks {
		from := &w.others
		if slices.Contains(w.decimals, at) {
			from = &stored
		}
		if _, err := w.out.Write((*from)[:c.size]); err != nil {
			return err
		}
		*from = (*from)[c.size:]
	}
	return nil
}
