package csv

import (
	"bytes"
	"io"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/plugins/internal/input"
)

const (
	// slack is how far past a cell's end a fixed-size move may reach.
	slack = 32
	// fieldCost is about how many more bytes a field takes in a column than in the file.
	fieldCost = 6
	// maxGrowth is the most that a chunk grows at once while it holds no whole row.
	maxGrowth = 16 << 20
)

// cutter cuts a text into chunks of whole rows. Only it has to see the text in order, to know what is within quotes.
type cutter struct {
	text       io.Reader
	delimiter  byte
	batchBytes int // what a chunk should come to as columns

	offset   int64  // of rest
	rest     []byte // read, but in no chunk yet
	readSize int
	ended    bool
	checksum xxh3.Hasher
}

func newCutter(text io.Reader, offset int64, delimiter byte, batchBytes int) *cutter {
	return &cutter{text: text, offset: offset, delimiter: delimiter, batchBytes: batchBytes, readSize: crowd.Share(batchBytes)/(1+fieldCost) + 1}
}

// next fills ch with at least one row, or returns io.EOF.
func (c *cutter) next(ch *chunk) error {
	ch.offset, ch.text, ch.unended = c.offset, append(ch.text[:0], c.rest...), false
	for size := c.readSize; ; size = min(len(ch.text), maxGrowth) {
		if err := c.read(ch, size); err != nil {
			return err
		}
		if len(ch.text) == 0 {
			return io.EOF
		}
		ch.blocks = mark(ch.blocks, ch.text, c.delimiter)
		sound := ch.hideQuoted()
		limit := sound
		if !c.ended && ch.text[limit-1] == '\r' {
			limit-- // it may be half of a line end
		}
		if end := ch.after(limit, func(m marks) uint64 { return m.lineEnds }); end > 0 {
			c.readSize = int(int64(crowd.Share(c.batchBytes))*int64(sound)/int64(sound+fieldCost*ch.separators)) + 1
			c.rest, c.offset = append(c.rest[:0], ch.text[end:]...), c.offset+int64(end)
			ch.truncate(end)
			return nil
		}
		field := ch.after(sound, func(m marks) uint64 { return m.separators })
		switch at := ch.offset + int64(field); {
		case sound < len(ch.text):
			return badRow(ch, at, true, `a field that starts with a quote goes on after its closing quote; close the quote, write a quote within it as "", or set quote = "none"`)
		case sound-field > input.MaxCellBytes:
			return badRow(ch, at, true, "%s", input.LongCell(at).Message)
		case c.ended:
			return badRow(ch, at, true, `a quote opens here and is never closed; close it, or set quote = "none"`)
		case ch.separators > input.MaxColumns:
			return input.ManyColumns(ch.offset)
		case sound > input.MaxRowBytes:
			return input.LongRow(ch.offset)
		}
	}
}

// read adds up to size bytes to the chunk, and a line end if the text ends without one.
func (c *cutter) read(ch *chunk, size int) error {
	had := len(ch.text)
	if !c.ended {
		var err error
		if ch.text, c.ended, err = input.Fill(slices.Grow(ch.text, size+1+slack), c.text, size); err != nil {
			return err
		}
		// Whether such a byte ends the file shows only after it.
		for !c.ended && ch.text[len(ch.text)-1] == endOfFile && len(ch.text) <= input.MaxRowBytes {
			if ch.text, c.ended, err = input.Fill(ch.text, c.text, max(len(ch.text)-had, 1)); err != nil {
				return err
			}
		}
		_, _ = c.checksum.Write(ch.text[had:]) // never fails
		if c.ended {
			ch.text = bytes.TrimRight(ch.text, string(rune(endOfFile)))
		}
	}
	if ch.text = slices.Grow(ch.text, 1+slack); c.ended && len(ch.text) > 0 && ch.text[len(ch.text)-1] != '\n' && ch.text[len(ch.text)-1] != '\r' {
		ch.text, ch.unended = append(ch.text, '\n'), true
	}
	return nil
}

// hideQuoted clears the marks of the separators that are within quotes, and counts the others. It stops at a byte
// that must not follow a closing quote, and returns how many bytes come before that.
func (ch *chunk) hideQuoted() (sound int) {
	// What each block hands to the next: all ones within quotes, and a bit for what its last byte was.
	var within, afterClosing, escapes, breaks uint64
	afterSeparator := uint64(1)
	sound, separators, lineEnds := len(ch.text), 0, 0
	for i := range ch.blocks {
		m := &ch.blocks[i]
		quotes, fieldStarts := m.quotes, m.separators<<1|afterSeparator
		var quoted, closing, follows uint64
		for {
			quoted = prefixXOR(quotes) ^ within
			closing = quotes &^ quoted
			follows = closing<<1 | afterClosing
			// A quote in the middle of an unquoted field, as in 5" nail, is an ordinary character.
			ordinary := quotes & quoted &^ (fieldStarts | follows)
			if ordinary == 0 {
				break
			}
			quotes ^= ordinary & -ordinary
		}
		misplaced := follows &^ (m.separators | quotes)
		escapes |= follows & quotes
		within, afterClosing, afterSeparator = uint64(int64(quoted)>>63), closing>>63, m.separators>>63
		breaks |= m.lineEnds & quoted
		m.separators &^= quoted
		m.lineEnds &^= quoted
		separators, lineEnds = separators+bits.OnesCount64(m.separators), lineEnds+bits.OnesCount64(m.lineEnds)
		if misplaced != 0 {
			sound = min(i*blockBytes+bits.TrailingZeros64(misplaced), sound)
			break
		}
	}
	ch.separators, ch.lineEnds, ch.hasEscapes, ch.hasBreaks = separators, lineEnds, escapes != 0, breaks != 0
	return sound
}

// prefixXOR sets each bit at which an odd number of bits has been seen.
func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// after returns the position after the last of the chosen marks below limit, or 0.
func (ch *chunk) after(limit int, chosen func(marks) uint64) int {
	keep := uint64(1)<<(limit%blockBytes) - 1
	for i := limit / blockBytes; i >= 0; i, keep = i-1, ^uint64(0) {
		if found := chosen(ch.blocks[i]) & keep; found != 0 {
			return i*blockBytes + bits.Len64(found)
		}
	}
	return 0
}

func (ch *chunk) truncate(end int) {
	ch.text, ch.blocks = ch.text[:end], ch.blocks[:end/blockBytes+1]
	last, keep := &ch.blocks[end/blockBytes], uint64(1)<<(end%blockBytes)-1
	last.separators &= keep
	last.lineEnds &= keep
	last.nonASCII &= keep
}
