// Package arrowio moves batches through sockets and spill files.
//
// A frame is a little-endian 32-bit length and then a whole Arrow IPC stream of one record batch. Its first fields
// are the table's columns, whose types both ends already know; any others are sidecars. A length of 0 ends a table.
package arrowio

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/weft/weft/internal/arena"
	"github.com/weft/weft/sdk/table"
)

const headerSize = 4

// errTooLarge is the error of a batch that no frame can hold.
var errTooLarge = errors.New("rows that must stay together, such as one group, take more than 4 GiB")

// mostSentBytes is the size past which a batch is sent in parts. Other Arrow readers refuse large frames.
const mostSentBytes = 64 << 20

// Write writes a batch as one frame, and returns the number of bytes written.
func Write(w io.Writer, batch *table.Batch) (int64, error) { return write(w, batch, presenceIn(batch)) }

// Send writes a batch of any size, in as many frames as it takes.
func Send(w io.Writer, batch *table.Batch) error { return send(w, batch, presenceIn) }

// SendEveryColumn is [Send] for a reader that may not be weft's own, and expects no column to be left out.
func SendEveryColumn(w io.Writer, batch *table.Batch) error {
	return send(w, batch, func(*table.Batch) presence { return "" })
}

func send(w io.Writer, batch *table.Batch, choose func(*table.Batch) presence) error {
	if batch.Len() <= 1 || batch.Size() <= mostSentBytes {
		_, err := write(w, batch, choose(batch))
		return err
	}
	if err := send(w, batch.Slice(0, batch.Len()/2), choose); err != nil {
		return err
	}
	return send(w, batch.Slice(batch.Len()/2, batch.Len()), choose)
}

func write(w io.Writer, batch *table.Batch, present presence) (int64, error) {
	converted := conversions.Get().(*arena.Arena)
	defer conversions.Put(converted)
	converted.Reset()
	names, columns := withSidecars(batch, present)
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, column := range columns {
		arrays[i] = array.MakeFromData(toArrow(converted, column))
		fields[i] = arrow.Field{Name: names[i], Type: arrays[i].DataType(), Nullable: true}
	}
	schema := arrow.NewSchema(fields, present.metadata())
	header := make([]byte, headerSize)
	frame := gatherer{pieces: net.Buffers{header}}
	stream := ipc.NewWriter(&frame, ipc.WithSchema(schema))
	if err := errors.Join(stream.Write(array.NewRecordBatch(schema, arrays, int64(batch.Len()))), stream.Close()); err != nil {
		return 0, err
	}
	if frame.size > math.MaxUint32 {
		return 0, errTooLarge
	}
	binary.LittleEndian.PutUint32(header, uint32(frame.size))
	if _, isSocket := w.(net.Conn); isSocket {
		return frame.pieces.WriteTo(w)
	}
	// A file has no vectored write, and would be called for every piece.
	buffered := fileBuffers.Get().(*bufio.Writer)
	defer fileBuffers.Put(buffered)
	buffered.Reset(w)
	written, err := frame.pieces.WriteTo(buffered)
	return written, cmp.Or(err, buffered.Flush())
}

var (
	fileBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 128<<10) }}
	conversions = sync.Pool{New: func() any { return new(arena.Arena) }}
)

// WriteEnd ends a table.
func WriteEnd(w io.Writer) error {
	_, err := w.Write(make([]byte, headerSize))
	return err
}

// Read takes one frame of a table with that schema. It returns io.EOF where the table ends, and
// io.ErrUnexpectedEOF if the input stops before that. A frame that does not fit the schema is an error.
func Read(r io.Reader, schema table.Schema) (*table.Batch, error) { return ReadIn(nil, r, schema) }

// ReadIn is [Read] with the batch in an arena.
func ReadIn(lender *arena.Arena, r io.Reader, schema table.Schema) (*table.Batch, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	frame := &io.LimitedReader{R: r, N: int64(binary.LittleEndian.Uint32(header[:]))}
	if frame.N == 0 {
		return nil, io.EOF
	}
	batch, err := decode(lender, frame, schema)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, io.ErrUnexpectedEOF
	case err != nil:
		return nil, fmt.Errorf("malformed batch: %w", err)
	}
	return batch, nil
}

func decode(lender *arena.Arena, frame *io.LimitedReader, schema table.Schema) (batch *table.Batch, err error) {
	// The bytes may be anybody's, and Arrow answers lengths that lie with a panic.
	defer func() {
		if cause := recover(); cause != nil {
			batch, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	start, err := readVetted(frame, schemaMessage)
	if err != nil {
		return nil, err
	}
	batchStart, err := readVetted(frame, recordBatchMessage)
	if err != nil {
		return nil, err
	}
	// The frame's own length is the limit. Arrow's would refuse what Write has written.
	stream, err := ipc.NewReader(io.MultiReader(bytes.NewReader(start), bytes.NewReader(batchStart), frame),
		ipc.WithAllocator(allocator{frame, lender}), ipc.WithBodySizeLimit(frame.N+1))
	if err != nil {
		return nil, err
	}
	if !stream.Next() {
		return nil, cmp.Or(stream.Err(), errors.New("its frame holds no rows"))
	}
	var end [prefixSize]byte
	if _, err := io.ReadFull(frame, end[:]); err != nil {
		return nil, err
	}
	if end != endOfStream || frame.N > 0 {
		return nil, errors.New("its frame goes on past one record batch")
	}
	return decoder{lender}.batch(stream.RecordBatch(), schema)
}

// allocator frees nothing, and refuses a buffer that its frame could not fill.
type allocator struct {
	frame  *io.LimitedReader
	lender *arena.Arena
}

func (a allocator) Allocate(size int) []byte {
	const padding = 64
	if int64(size) > a.frame.N+padding {
		panic("a buffer is larger than its frame")
	}
	return arena.Make[byte](a.lender, size)
}

func (a allocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (allocator) Free([]byte) {}

// gatherer collects a frame for one vectored write. Large pieces are a column's own memory, which never changes,
// so it keeps them without copying.
type gatherer struct {
	pieces   net.Buffers
	size     int64
	ownsLast bool
}

func (g *gatherer) Write(piece []byte) (int, error) {
	const large = 512
	switch {
	case len(piece) >= large:
		g.pieces, g.ownsLast = append(g.pieces, piece), false
	case g.ownsLast:
		g.pieces[len(g.pieces)-1] = append(g.pieces[len(g.pieces)-1], piece...)
	default:
		g.pieces, g.ownsLast = append(g.pieces, bytes.Clone(piece)), true
	}
	g.size += int64(len(piece))
	return len(piece), nil
}
