// Package nfc lets texts that differ only in their Unicode form, such as the two of é, be one key.
package nfc

import (
	"encoding/binary"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Holds reports whether text, and so any run of its characters, is sure to be in the composed form.
func Holds(text []byte) bool {
	const highBits = 0x8080808080808080
	ascii := 0
	for ascii+8 <= len(text) && binary.LittleEndian.Uint64(text[ascii:])&highBits == 0 {
		ascii += 8
	}
	return ascii+norm.NFC.QuickSpan(text[ascii:]) == len(text)
}

// Append writes text in the composed form.
func Append(dst []byte, text string) []byte {
	// norm's own Append would compose it with the end of dst.
	return append(dst, norm.NFC.String(text)...)
}

// Equal reports whether two texts are the same once composed.
func Equal(a, b string) bool {
	if a != "" && b != "" && a[0] != b[0] && max(a[0], b[0]) < utf8.RuneSelf {
		return false
	}
	return a == b || norm.NFC.String(a) == norm.NFC.String(b)
}
