package sqlquery

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk/table"
)

// maxWindowRows keeps the notes within their limit.
const maxWindowRows = 2_000_000

// window is the rows that have been given, among those that the query will return again. It is kept in the notes,
// so its encoding is part of the store's format.
type window struct {
	column string
	bound  table.Value // of :cursor
	rows   []imprint
}

// imprint stands for one row.
type imprint struct {
	mark
	identity uint64 // of its cursor value and its key
	content  uint64 // of all its cells
}

// mark is a cursor value's place in their order. Values that are very close may share one.
type mark struct {
	number float64
	text   string
}

func markOf(v table.Value) mark {
	switch {
	case v.Type().IsTime():
		return mark{number: float64(v.Time().UnixMicro())}
	case v.Type() == table.Text:
		return mark{text: strings.Clone(v.Text())}
	}
	return mark{number: v.Float()}
}

// reaches errs towards true, also for a database that ignores letter case.
func (m mark) reaches(bound mark) bool {
	return m.number >= bound.number && (m.text >= bound.text || strings.ToLower(m.text) >= strings.ToLower(bound.text))
}

// hasher may be used by one goroutine.
type hasher struct{ buffer []byte }

func (h *hasher) sum(values []table.Value, columns []int) uint64 {
	h.buffer = h.buffer[:0]
	for _, at := range columns {
		start := len(h.buffer)
		if v := values[at]; !v.IsNull() {
			h.buffer = v.AppendCanonical(append(h.buffer, 1))
		}
		h.buffer = binary.LittleEndian.AppendUint32(h.buffer, uint32(len(h.buffer)-start))
	}
	return xxh3.Hash(h.buffer)
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

func (w *window) encode() []byte {
	notes := appendText(appendText(nil, w.column), string(tagged.AppendValue(nil, w.bound)))
	for _, p := range w.rows {
		for _, word := range [...]uint64{p.identity, p.content, math.Float64bits(p.number)} {
			notes = binary.LittleEndian.AppendUint64(notes, word)
		}
		notes = appendText(notes, p.text)
	}
	return notes
}

var errDamaged = errors.New("what the cursor remembers is damaged; start afresh with weft reset")

func cutText(notes []byte) (text string, rest []byte, _ error) {
	length, size := binary.Uvarint(notes)
	if size <= 0 || length > uint64(len(notes)-size) {
		return "", nil, errDamaged
	}
	return string(notes[size:][:length]), notes[size:][length:], nil
}

// readBound returns a window without its rows, and their bytes.
func readBound(notes []byte) (w window, rest []byte, err error) {
	if w.column, rest, err = cutText(notes); err != nil {
		return w, nil, err
	}
	bound, rest, err := cutText(rest)
	if err == nil {
		w.bound, err = tagged.ParseValue([]byte(bound))
	}
	if err != nil {
		return w, nil, errDamaged
	}
	return w, rest, nil
}

func readWindow(notes []byte) (window, error) {
	const fixedBytes = 24
	w, rest, err := readBound(notes)
	for len(rest) > 0 && err == nil {
		if len(rest) < fixedBytes {
			return w, errDamaged
		}
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(rest[8*i:]) }
		p := imprint{identity: word(0), content: word(1), mark: mark{number: math.Float64frombits(word(2))}}
		p.text, rest, err = cutText(rest[fixedBytes:])
		w.rows = append(w.rows, p)
	}
	return w, err
}
