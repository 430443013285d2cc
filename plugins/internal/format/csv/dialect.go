// Package csv reads and writes delimited text, straight between bytes and columns and on every core.
//
// Reading takes two passes, since types come from the whole file. In each, a cutter deals out chunks of whole rows,
// and workers split them into fields. The first pass classifies the cells, and the second builds the columns.
// Numbers and dates in a local spelling take a pass between the two, and so does a last row that may be a total.
// A file that strays from RFC 4180 is rewritten to it on its way to the cutter.
package csv

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
)

// Dialect says how a file is written. The zero Dialect leaves everything to be detected.
type Dialect struct {
	Delimiter byte
	// Usual is the delimiter of a file that shows none. 0 means a comma.
	Usual  byte
	Layout layout.Options
	Syntax

	exact bool // nothing is detected
}

// Syntax is what the user has said about how fields are written. The zero Syntax leaves it to be detected.
type Syntax struct {
	Quote      *string `help:"The character around a CSV field: a double quote, a single one, or none. By default it is detected."`
	Escape     string  `help:"How a quote is written within quotes. By default it is detected." enum:"double,backslash"`
	TrimSpaces *bool   `help:"Whether to drop the spaces around CSV fields. By default they are dropped if one follows each delimiter."`
	Comment    string  `help:"What starts a line of CSV that is no row, such as #."`
	ShortRows  string  `help:"What becomes of a row of CSV with fewer fields than the header: it fails, or is padded with nulls." enum:"fail,pad" default:"fail"`
}

// CheckSyntax says what is wrong with the settings.
func (s Syntax) CheckSyntax() *sdk.Problem {
	if s.Quote != nil && !slices.Contains([]string{`"`, "'", "none", ""}, *s.Quote) {
		return &sdk.Problem{Place: sdk.At("quote"), Message: `quote must be '"', "'" or "none"`}
	}
	if len(s.Comment) > 16 || strings.ContainsAny(s.Comment, "\r\n\"") || strings.HasPrefix(s.Comment, " ") {
		return &sdk.Problem{Place: sdk.At("comment"), Message: `comment must be a few characters that start a line, such as "#" or "//"`}
	}
	return nil
}

func (s Syntax) pads() bool { return s.ShortRows == "pad" }

func (s Syntax) with(delimiter byte) syntax {
	own := syntax{delimiter: delimiter, quote: '"', backslash: s.Escape == "backslash", trim: s.TrimSpaces != nil && *s.TrimSpaces, comment: s.Comment}
	if s.Quote != nil && len(*s.Quote) == 1 {
		own.quote = (*s.Quote)[0]
	} else if s.Quote != nil {
		own.quote = 0
	}
	return own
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
	return Dialect{Delimiter: ',', Layout: layout.Options{SkipRows: new(0), SkipFooter: new(0)}, Syntax: Syntax{ShortRows: "pad"}, exact: true}
}
