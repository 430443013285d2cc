// Package charset turns bytes into text: UTF-8, what a byte order mark says, or an encoding that was named. It guesses nothing.
package charset

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ForReading finds an encoding by a name that the web or IANA knows. As in a browser, latin1 is windows-1252.
func ForReading(name string) (encoding.Encoding, error) {
	return find(name, htmlindex.Get, ianaindex.IANA.Encoding)
}

// ForWriting is [ForReading], but latin1 and ascii hold only their own characters.
func ForWriting(name string) (encoding.Encoding, error) {
	exact := func(name string) (encoding.Encoding, error) {
		switch name {
		case "utf-16":
			name = "utf-16le" // IANA's is big-endian, and programs that ask for it mean the other
		case "ascii":
			name = "us-ascii"
		}
		return ianaindex.IANA.Encoding(name)
	}
	return find(name, exact, htmlindex.Get)
}

// otherNames turns Python's and Windows's names into the registered ones.
var otherNames = strings.NewReplacer("latin-", "latin", "utf-16-", "utf-16", "utf16", "utf-16", "-sig", "", "mac-roman", "mac", "mac_roman", "mac", "macroman", "mac",
	"x-mac", "x-mac", "mac-cyrillic", "x-mac-cyrillic", "cp858", "cp00858", "cp932", "shift_jis", "cp936", "gbk", "cp949", "euc-kr", "cp950", "big5", "cp-", "cp", "dos-", "cp")

func find(name string, indexes ...func(string) (encoding.Encoding, error)) (encoding.Encoding, error) {
	for _, spelling := range []string{strings.ToLower(name), otherNames.Replace(strings.ToLower(name))} {
		for _, index := range indexes {
			if found, err := index(spelling); err == nil && found != nil && found != encoding.Replacement {
				return found, nil
			}
		}
	}
	return nil, fmt.Errorf(`there is no encoding %q; use one such as "utf-8", "utf-16", "windows-1252", "iso-8859-2", "cp850", "macintosh" or "shift_jis"`, name)
}

// Decoder gives UTF-8. A byte order mark outranks the encoding, and is dropped. Bytes with neither pass unchecked.
func Decoder(named encoding.Encoding) transform.Transformer {
	if named == nil || named == unicode.UTF8 {
		return unicode.BOMOverride(transform.Nop)
	}
	return unicode.BOMOverride(named.NewDecoder())
}

// Text is [Decoder] for a whole file in no named encoding.
func Text[T string | []byte](content T) T {
	text, _, _ := transform.Bytes(Decoder(nil), []byte(content)) // that decoder has no errors
	return T(text)
}
