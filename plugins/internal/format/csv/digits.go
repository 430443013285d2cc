package csv

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/sdk/table"
)

// The functions here write a value at out[at:], may spoil the eight bytes after it, and return where it ends.

// maxValueBytes is the most that one of them writes.
const maxValueBytes = table.MaxDigits + len("-0.")

// eightDigits returns the digits of a number below 10^8, one in each byte and the first in the lowest.
func eightDigits(n uint64) uint64 {
	high := n / 10_000
	fours := high | (n-high*10_000)<<32
	hundreds := fours * 10_486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

// putPadded writes a number below 10^width as width digits, from 1 to 8.
func putPadded(out []byte, at int, n uint64, width int) int {
	binary.LittleEndian.PutUint64(out[at:at+8], eightDigits(n)>>(uint(64-8*width)&63)|'0'*everyByte)
	return at + width
}

func putUnsigned(out []byte, at int, n uint64) int {
	if n >= 1e8 {
		return putPadded(out, putUnsigned(out, at, n/1e8), n%1e8, 8)
	}
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits|1<<56) & 56
	binary.LittleEndian.PutUint64(out[at:at+8], digits>>zeros|'0'*everyByte)
	return at + 8 - zeros/8
}

func putSign(out []byte, at int, n int64) (end int, magnitude uint64) {
	sign := n >> 63
	out[at] = '-'
	return at - int(sign), uint64(n ^ sign - sign)
}

func putDecimal(out []byte, at int, coefficient int64, scale int) int {
	if scale > 16 {
		return len(table.NewDec(coefficient, scale).Append(out[:at]))
	}
	at, magnitude := putSign(out, at, coefficient)
	if scale == 0 {
		return putUnsigned(out, at, magnitude)
	}
	whole, fraction := magnitude/powersOfTen[scale], magnitude%powersOfTen[scale]
	at = putUnsigned(out, at, whole)
	out[at] = '.'
	if scale > 8 {
		return putPadded(out, putPadded(out, at+1, fraction/1e8, scale-8), fraction%1e8, 8)
	}
	return putPadded(out, at+1, fraction, scale)
}

// The days whose years have four digits.
const firstDay, lastDay = -719_528, 2_932_896

const microsPerDay = 86_400_000_000

// putDate takes a day from firstDay to lastDay. It follows Neri and Schneider's Euclidean affine functions.
func putDate(out []byte, at int, days int64) int {
	quarters := 4*uint64(days+daysTo1970) + 3
	century, ofCentury := quarters/146_097, quarters%146_097|3
	year, ofYear := 100*century+ofCentury/1461-400, ofCentury%1461/4
	packed := 2141*ofYear + 197_913
	month, day := packed>>16, packed&0xffff/2141+1
	nextYear := (12 - month) >> 63
	digits := eightDigits((year+nextYear)*10_000+(month-12*nextYear)*100+day) | '0'*everyByte
	date := out[at : at+10]
	binary.LittleEndian.PutUint64(date, digits&0xffffffff|digits>>32&0xffff<<40|'-'<<32|'-'<<56)
	binary.LittleEndian.PutUint16(date[8:], uint16(digits>>48))
	return at + 10
}

// putTime takes a time on a day from firstDay to lastDay.
func putTime(out []byte, at int, micros int64, separator byte) int {
	since := uint64(micros - firstDay*microsPerDay)
	at = putDate(out, at, int64(since/microsPerDay)+firstDay)
	seconds, fraction := since%microsPerDay/1e6, since%1e6
	digits := eightDigits(seconds/3600*1e6+seconds/60%60*1e3+seconds%60) | '0'*everyByte
	out[at] = separator
	binary.LittleEndian.PutUint64(out[at+1:], digits|':'<<16|':'<<40)
	at += len("T15:04:05")
	if fraction != 0 {
		out[at] = '.'
		for at = putPadded(out, at+1, fraction, 6); out[at-1] == '0'; {
			at--
		}
	}
	return at
}
