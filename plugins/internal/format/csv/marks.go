package csv

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const blockBytes = 64

// marks has a bit for each of a block's bytes, lowest first. The assembly knows its layout.
type marks struct {
	quotes     uint64
	separators uint64 // line ends too
	lineEnds   uint64
	nonASCII   uint64
}

// mark finds the bytes of text that matter to CSV, and reuses the memory of blocks.
func mark(blocks []marks, text []byte, delimiter byte) []marks {
	whole := len(text) / blockBytes
	blocks = slices.Grow(blocks[:0], whole+1)[:whole+1]
	markBlocks(blocks[:whole], text, delimiter)
	var tail [blockBytes]byte
	copy(tail[:], text[whole*blockBytes:])
	markBlocks(blocks[whole:], tail[:], delimiter)
	return blocks
}

const (
	everyByte = 0x0101010101010101
	topBits   = 0x80 * everyByte
)

// markPortably fills blocks from as many whole blocks of text, eight bytes at a time.
func markPortably(blocks []marks, text []byte, delimiter byte) {
	for i := range blocks {
		block := (*[blockBytes]byte)(text[i*blockBytes:])
		var m marks
		for at := 0; at < blockBytes; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			lineEnds := equalBytes(word, '\n') | equalBytes(word, '\r')
			m.quotes |= packTopBits(equalBytes(word, '"')) << at
			m.separators |= packTopBits(equalBytes(word, delimiter)|lineEnds) << at
			m.lineEnds |= packTopBits(lineEnds) << at
			m.nonASCII |= packTopBits(word&topBits) << at
		}
		blocks[i] = m
	}
}

// equalBytes sets the top bit of each byte of word that is b.
func equalBytes(word uint64, b byte) uint64 {
	word ^= uint64(b) * everyByte
	return ^((word&^topBits + 0x7f*everyByte) | word) & topBits
}

func packTopBits(word uint64) uint64 { return word * 0x0002040810204081 >> 56 }

// listSlack is how many entries past its last the assembly may write to a list.
const listSlack = 12

// listPortably writes the position of each separator to positions, and for each line end, the count of separators
// up to and including it to counts. It returns the lengths of both lists, which must have room and listSlack.
func listPortably(blocks []marks, positions, counts []int32) (separators, lineEnds int) {
	for i := range blocks {
		m := &blocks[i]
		for rest := m.lineEnds; rest != 0; rest, lineEnds = rest&(rest-1), lineEnds+1 {
			counts[lineEnds] = int32(separators + bits.OnesCount64(m.separators&(rest^(rest-1))))
		}
		for rest := m.separators; rest != 0; rest, separators = rest&(rest-1), separators+1 {
			positions[separators] = int32(i*blockBytes + bits.TrailingZeros64(rest))
		}
	}
	return separators, lineEnds
}
