package parquet

import (
	"encoding/binary"
	"slices"
)

// hybrid reads the format's encoding of levels and of a dictionary's positions: runs that each repeat one number, or
// pack several in so many bits. The library's reader of it is not exported.
type hybrid struct {
	rest  []byte
	width int // from 0 to 31

	left     int // of the run at hand
	repeated int32
	packed   []byte // from that run's start to the end of all; nil if it repeats
	next     int    // in packed
}

// turn goes on to a run that has numbers left, and reports whether there is one.
func (h *hybrid) turn() bool {
	const mostInRun = 1 << 31
	for h.left == 0 {
		header, size := binary.Uvarint(h.rest)
		if size <= 0 || header>>1 >= mostInRun {
			return false
		}
		body, count := h.rest[size:], int(header>>1)
		switch {
		case header&1 == 0:
			var value [4]byte
			if size = (h.width + 7) / 8; copy(value[:size], body) < size || binary.LittleEndian.Uint32(value[:])>>h.width != 0 {
				return false
			}
			h.left, h.repeated, h.packed, h.rest = count, int32(binary.LittleEndian.Uint32(value[:])), nil, body[size:]
		case h.width == 0:
			h.left, h.repeated, h.packed, h.rest = 8*count, 0, nil, body
		default:
			size = min(count*h.width, len(body)) // some writers leave out the last run's padding
			h.left, h.packed, h.next, h.rest = 8*size/h.width, body, 0, body[size:]
		}
	}
	return true
}

// skipRepeats passes the next n numbers if one run repeats that value for all of them.
func (h *hybrid) skipRepeats(value int32, n int) bool {
	if !h.turn() || h.packed != nil || h.repeated != value || h.left < n {
		return false
	}
	h.left -= n
	return true
}

// read fills numbers, and reports whether there were enough.
func (h *hybrid) read(numbers []int32) bool {
	for len(numbers) > 0 {
		if !h.turn() {
			return false
		}
		part := numbers[:min(h.left, len(numbers))]
		if h.packed != nil {
			unpack(part, h.packed, h.next, uint(h.width))
		} else {
			for i := range part {
				part[i] = h.repeated
			}
		}
		h.left, h.next, numbers = h.left-len(part), h.next+len(part), numbers[len(part):]
	}
	return true
}

func unpack(numbers []int32, packed []byte, first int, width uint) {
	mask, bit := uint64(1)<<width-1, uint(first)*width
	// Four narrow numbers lie within one load, wherever in a byte they start.
	for ; width <= 14 && len(numbers) >= 4 && int(bit/8)+8 <= len(packed); numbers, bit = numbers[4:], bit+4*width {
		word := binary.LittleEndian.Uint64(packed[bit/8:]) >> (bit % 8)
		numbers[0], word = int32(word&mask), word>>(width&63)
		numbers[1], word = int32(word&mask), word>>(width&63)
		numbers[2], word = int32(word&mask), word>>(width&63)
		numbers[3] = int32(word & mask)
	}
	for i := range numbers {
		var word uint64
		if int(bit/8)+8 <= len(packed) {
			word = binary.LittleEndian.Uint64(packed[bit/8:])
		} else {
			var last [8]byte
			copy(last[:], packed[bit/8:])
			word = binary.LittleEndian.Uint64(last[:])
		}
		numbers[i], bit = int32(word>>(bit%8)&mask), bit+width
	}
}

// appendHybrid writes one run, which repeats if it can.
func appendHybrid(dst []byte, numbers []int32, width int) []byte {
	if len(numbers) == 0 {
		return dst
	}
	if !slices.ContainsFunc(numbers, func(n int32) bool { return n != numbers[0] }) {
		dst = binary.AppendUvarint(dst, uint64(len(numbers))<<1)
		return binary.LittleEndian.AppendUint32(dst, uint32(numbers[0]))[:len(dst)+(width+7)/8]
	}
	eights := (len(numbers) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(eights)<<1|1)
	return appendPacked(dst, numbers, width, eights*width)
}

// appendPacked fills that many bytes, from the lowest bit up.
func appendPacked(dst []byte, numbers []int32, width, size int) []byte {
	end := len(dst) + size
	var word uint64
	filled := 0
	for _, n := range numbers {
		word |= uint64(n) << (filled & 63)
		if filled += width; filled >= 32 {
			dst, word, filled = binary.LittleEndian.AppendUint32(dst, uint32(word)), word>>32, filled-32
		}
	}
	dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
	return append(dst, make([]byte, max(0, end-len(dst)))...)[:end]
}
