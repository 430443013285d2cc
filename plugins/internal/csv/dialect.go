// Package csv reads and writes delimited text, straight between bytes and columns and on every core.
//
// Reading takes two passes, since types come from the whole file. In each, a cutter deals out chunks of whole rows,
// and workers split them into fields. The first pass classifies the cells, and the second builds the columns.
package csv

import (
	"errors"
	"strings"
	"unicode"
)

// Dialect says how a file is written.
type Dialect struct {
	Delimiter byte
	// Assumed is true if nobody chose the delimiter, so that signs of another one are a failure.
	Assumed bool
}

// ParseDelimiter reads the delimiter setting.
func ParseDelimiter(setting string) (byte, error) {
	if setting == `\t` || setting == "\t" {
		return '\t', nil
	}
	if len(setting) == 1 && !strings.ContainsAny(setting, "\x00\r\n\"'") {
		if c := rune(setting[0]); c <= unicode.MaxASCII && !unicode.IsLetter(c) && !unicode.IsDigit(c) {
			return setting[0], nil
		}
	}
	return 0, errors.New(`delimiter must be one ASCII character other than a letter, digit, quote or line end, such as ";" or "\t"`)
}

// usualDelimiters are those that a reader looks for.
const usualDelimiters = ",;\t|"
