// Package layout finds the table among what people save around it: titles, labels and comments above the header, a
// row of units, the header again, a total and a cover sheet. It sees rows as text, so CSV and workbooks share its rules.
//
// A row is left out only on evidence. Where two readings remain, the answer is a [Doubt].
package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/excerpt"
)

// SampleRows is how many of a table's first rows the rules want to see, and TailRows how many of its last.
const (
	SampleRows = 100
	TailRows   = 8
)

// Options are what the user has said about where the table is. The zero Options leave everything to be detected.
type Options struct {
	Header          *bool  `help:"Whether the first row of CSV or a sheet names the columns. By default it does, unless it is plainly data."`
	HeaderRows      int    `help:"How many rows the header takes. By default one, and a row of units in brackets is skipped." min:"1" max:"10"`
	RepeatedHeaders string `help:"What to do with a row that repeats the header." enum:"skip,keep" default:"skip"`
	SkipRows        *int   `help:"How many lines stand above the header. By default titles, labels and comments are detected." min:"0"`
	SkipFooter      *int   `help:"How many lines stand below the last row. By default a total that adds up is detected." min:"0"`
}

// NoHeader reports whether the user has said that there is none.
func (s Options) NoHeader() bool { return s.Header != nil && !*s.Header }

// FooterLines is SkipFooter, or 0.
func (s Options) FooterLines() int {
	if s.SkipFooter == nil {
		return 0
	}
	return *s.SkipFooter
}

// Row is a line or a sheet's row that holds a value.
type Row struct {
	Line  int      // as skipRows counts, from 1
	Cells []string // without quotes or surrounding spaces
	// Ragged is set in CSV, where a row has as many cells as were written. A sheet's rows go on with blanks.
	Ragged     bool
	AfterBlank bool
	Spaced     bool // a space follows each delimiter, as in prose
}

func (r Row) cell(at int) string {
	if at < len(r.Cells) {
		return r.Cells[at]
	}
	return ""
}

// Values counts the cells that are not blank.
func (r Row) Values() (count int) {
	for _, text := range r.Cells {
		if text != "" {
			count++
		}
	}
	return count
}

// indent counts the blank cells before the first value.
func (r Row) indent() int {
	return max(slices.IndexFunc(r.Cells, func(text string) bool { return text != "" }), 0)
}

// Extent counts the cells up to the last value.
func (r Row) Extent() int {
	end := len(r.Cells)
	for end > 0 && r.Cells[end-1] == "" {
		end--
	}
	return end
}

func (r Row) first() string { return r.cell(r.indent()) }

// String shows the row in a message.
func (r Row) String() string {
	const shown = 60
	text := strings.Join(r.Cells[:r.Extent()], " | ")
	return fmt.Sprintf("%q", excerpt.Cut(text, shown))
}

// Doubt says that a table has two readings, and names the settings that decide.
type Doubt struct {
	At      int // the row that it is about, among those that were given
	Message string
}

func doubtf(at int, format string, args ...any) *Doubt {
	return &Doubt{At: at, Message: fmt.Sprintf(format, args...)}
}

func count(rows []Row, matches func(Row) bool) (n int) {
	for _, row := range rows {
		if matches(row) {
			n++
		}
	}
	return n
}
