// Package csv reads and writes delimited text, straight between bytes and columns and on every core.
//
// Reading takes two passes, since types come from the whole file. In each, a cutter deals out chunks of whole rows,
// and workers split them into fields. The first pass classifies the cells, and the second builds the columns.
// Numbers and dates in a local spelling take a pass between the two.
package csv

import (
	"errors"
	"strings"
	"unicode"
)

// Dialect says how a file is written. The zero Dialect leaves everything to be detected.
type Dialect struct {
	Delimiter byte
	// Usual is the delimiter of a file that shows none. 0 means a comma.
	Usual    byte
	NoHeader bool
	// SkipRows counts the lines above the header, and SkipFooter those below the last row.
	SkipRows   *int
	SkipFooter int
	// PadShortRows gives a row nulls for the fields that it lacks.
	PadShortRows bool

	exact bool // nothing is detected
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

// Exact is the dialect of a text that weft has made itself, in which nothing is to be detected. Its rows may be short.
func Exact() Dialect {
	return Dialect{Delimiter: ',', SkipRows: new(0), PadShortRows: true, exact: true}
}
