package csv

import (
	"encoding/binary"
	"math/bits"
)

// maxPlainDigits is how many digits surely fit in 64 bits.
const maxPlainDigits = 18

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// digitsAt returns the next eight bytes with '0' taken from each, and how many of them lead as digits.
func digitsAt(text []byte, at int) (word uint64, count int) {
	word = binary.LittleEndian.Uint64(text[at:at+8]) ^ '0'*everyByte
	return word, bits.TrailingZeros64((word+0x76*everyByte|word)&topBits) >> 3
}

func countDigits(text []byte, at int) int {
	_, count := digitsAt(text, at)
	return count
}

// digitsValue returns the number that the first count digits of a word spell.
func digitsValue(word uint64, count int) uint64 {
	word = word << (uint(32-4*count) & 63) << (uint(32-4*count) & 63)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// plainNumber reads the usual spelling of a number, -?digits(.digits)?, with at most [maxPlainDigits] digits.
// For any other cell, whole is 0. The text has slack, and no digit follows a cell.
func plainNumber(text []byte, s span) (coefficient int64, whole, fraction int) {
	at, end := int(s.start), int(s.end)
	var negative int64
	if text[at] == '-' {
		negative = 1
	}
	at += int(negative)
	word, count := digitsAt(text, at)
	value := digitsValue(word, count)
	for whole = count; count == 8; whole += count {
		word, count = digitsAt(text, at+whole)
		value = value*powersOfTen[count] + digitsValue(word, count)
	}
	if at += whole; at < end && text[at] == '.' {
		for count = 8; count == 8; fraction += count {
			word, count = digitsAt(text, at+1+fraction)
			value = value*powersOfTen[count] + digitsValue(word, count)
		}
		at += fraction + min(fraction, 1)
	}
	if at != end || whole+fraction > maxPlainDigits {
		return 0, 0, 0
	}
	return (int64(value) ^ -negative) + negative, whole, fraction
}

// dateDigits returns the digits of YYYY-MM-DD in pairs: century, year, month and day, in every other byte.
func dateDigits(text []byte, start int32) (pairs uint64, ok bool) {
	const dashes = 0xff<<56 | 0xff<<32
	cell := text[start : start+10]
	head := binary.LittleEndian.Uint64(cell)
	word := (head&0xffffffff | head>>40&0xffff<<32 | uint64(binary.LittleEndian.Uint16(cell[8:]))<<48) ^ '0'*everyByte
	return word * (10<<8 + 1) >> 8, (head^'-'*everyByte)&dashes|(word+0x76*everyByte|word)&topBits == 0
}

// everyYearHas reports whether the digits of a date name a day other than 29 February.
func everyYearHas(pairs uint64) bool { return uint8(pairs>>48)-1 < monthLengths[uint8(pairs>>32)] }

// plainDate reads YYYY-MM-DD as days since 1970, but leaves 29 February to the general parser.
func plainDate(text []byte, s span) (days int64, ok bool) {
	pairs, ok := dateDigits(text, s.start)
	if !ok || s.end-s.start != 10 || !everyYearHas(pairs) {
		return 0, false
	}
	century, month, day := pairs&0xff, pairs>>32&0xff, pairs>>48&0xff
	// Years start in March and 400 years early, so that leap days come last and nothing is negative.
	year := century*100 + pairs>>16&0xff + 400 - (month-3)>>63
	centuries := year / 100
	return int64(365*year+year/4-centuries+centuries/4+uint64(daysSinceMarch[month])+day-1) - daysTo1970, true
}

// daysTo1970 counts from 1 March of the year -400.
const daysTo1970 = 719_468 + 146_097

var (
	monthLengths   = [256]uint8{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	daysSinceMarch = [13]uint16{0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275}
)
