package biff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf16"
)

// The types of record.
const (
	formulaRecord    = 0x0006
	eofRecord        = 0x000A
	noteRecord       = 0x001C
	date1904Record   = 0x0022
	filePassRecord   = 0x002F
	fontRecord       = 0x0031
	continueRecord   = 0x003C
	codePageRecord   = 0x0042
	objRecord        = 0x005D
	boundSheetRecord = 0x0085
	paletteRecord    = 0x0092
	mulRKRecord      = 0x00BD
	mulBlankRecord   = 0x00BE
	rStringRecord    = 0x00D6
	xfRecord         = 0x00E0
	mergeCellsRecord = 0x00E5
	sstRecord        = 0x00FC
	labelSSTRecord   = 0x00FD
	txoRecord        = 0x01B6
	recalcIDRecord   = 0x01C1
	blankRecord      = 0x0201
	numberRecord     = 0x0203
	labelRecord      = 0x0204
	boolErrRecord    = 0x0205
	stringRecord     = 0x0207
	arrayRecord      = 0x0221
	tableRecord      = 0x0236
	rkRecord         = 0x027E
	formatRecord     = 0x041E
	shrFmlaRecord    = 0x04BC
	bofRecord        = 0x0809
	xfExtRecord      = 0x087D
)

var errCutShort = errors.New("its records are cut short")

// record reads the fields of one record, and on into those that continue it. Past their end it gives zeros, and sets err.
type record struct {
	typ   int
	data  []byte // what is left of it
	after []byte // the rest of the stream
	err   error
}

// nextRecord returns the record that a stream starts with.
func nextRecord(stream []byte) record {
	if len(stream) < 4 {
		return record{err: errCutShort}
	}
	end := 4 + int(binary.LittleEndian.Uint16(stream[2:]))
	if end > len(stream) {
		return record{err: errCutShort}
	}
	return record{typ: int(binary.LittleEndian.Uint16(stream)), data: stream[4:end], after: stream[end:]}
}

// proceed moves on to the next record, which must continue this one.
func (r *record) proceed() bool {
	next := nextRecord(r.after)
	if r.err == nil && next.typ != continueRecord {
		r.err = fmt.Errorf("a record of type %#x is too short", r.typ)
	}
	if r.err == nil {
		r.data, r.after = next.data, next.after
	}
	return r.err == nil
}

func (r *record) byte() int {
	for len(r.data) == 0 {
		if !r.proceed() {
			return 0
		}
	}
	b := r.data[0]
	r.data = r.data[1:]
	return int(b)
}

func (r *record) word() int { return r.byte() | r.byte()<<8 }

func (r *record) long() uint32 { return uint32(r.word()) | uint32(r.word())<<16 }

func (r *record) quad() uint64 { return uint64(r.long()) | uint64(r.long())<<32 }

func (r *record) skip(size int) {
	for size > len(r.data) {
		size -= len(r.data)
		if !r.proceed() {
			return
		}
	}
	r.data = r.data[size:]
}

func (r *record) place() Place { return Place{Row: r.word(), Column: r.word()} }

// rk reads a number in its short form: 30 bits of an integer or a float, perhaps in hundredths.
func (r *record) rk() float64 {
	bits := r.long()
	number := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&2 != 0 {
		number = float64(int32(bits) >> 2)
	}
	if bits&1 != 0 {
		number /= 100
	}
	return number
}

// unicode reads a BIFF8 text of that many characters, from its flags on.
func (r *record) unicode(length int) string {
	const wide, hasPhonetics, hasRuns = 1, 4, 8
	flags, trailing := r.byte(), 0
	if flags&hasRuns != 0 {
		trailing += 4 * r.word()
	}
	if flags&hasPhonetics != 0 {
		trailing += int(r.long() & math.MaxInt32)
	}
	units := make([]uint16, 0, min(length, len(r.data)))
	for len(units) < length && r.err == nil {
		switch {
		case len(r.data) == 0:
			flags = r.byte() // each part of a text says anew how wide its characters are
		case flags&wide != 0:
			units = append(units, uint16(r.word()))
		default:
			units = append(units, uint16(r.byte()))
		}
	}
	r.skip(trailing)
	return string(utf16.Decode(units))
}
