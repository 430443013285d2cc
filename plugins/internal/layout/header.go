package layout

import (
	"fmt"
	"slices"
	"strings"
)

// Header says which of the first rows name the columns.
type Header struct {
	Titles int  // rows above it
	Rows   int  // 0 if the table starts with data
	Units  bool // a row of units follows it
}

// End counts the rows above the data.
func (h Header) End() int {
	if h.Units {
		return h.Titles + h.Rows + 1
	}
	return h.Titles + h.Rows
}

// Guesses words what was detected, for the log.
func (h Header) Guesses(s Options) (lines []string) {
	if h.Titles == 1 {
		lines = append(lines, "detected 1 title row above the header; if it is the header, set skipRows = 0")
	} else if h.Titles > 1 {
		lines = append(lines, fmt.Sprintf("detected %d title rows above the header; if the first is the header, set skipRows = 0", h.Titles))
	}
	if h.Rows == 0 && !s.NoHeader() {
		lines = append(lines, "detected no header, as the first row is data; if it is the header, set header = true")
	}
	if h.Units {
		lines = append(lines, "skipped a row of units below the header; set headerRows = 2 to add them to the names, or 1 if it is data")
	}
	return lines
}

// FindHeader looks at a table's first rows, which start below SkipRows. With a doubt, the header is the likelier one.
func (s Options) FindHeader(rows []Row, nulls []string) (Header, *Doubt) {
	if s.NoHeader() {
		return Header{}, nil
	}
	h := Header{Rows: max(s.HeaderRows, 1)}
	if len(rows) == 0 {
		return h, nil
	}
	rows = singleSpaced(rows)
	if s.SkipRows == nil {
		var doubt *Doubt
		if h.Titles, doubt = s.countTitles(rows); doubt != nil {
			return h, doubt
		}
	}
	if s.HeaderRows > 0 {
		return h, nil
	}
	top, below := rows[h.Titles], rows[h.Titles+1:]
	if s.Header == nil && s.SkipRows == nil {
		switch judge(top, below) {
		case isData:
			return Header{Titles: h.Titles}, nil
		case eitherWay:
			return h, doubtf(h.Titles, "%s could be the header or a row of data; set header = true or header = false", top)
		}
	}
	if len(below) < 2 {
		return h, nil
	}
	data := slices.DeleteFunc(slices.Clone(below[1:]), func(r Row) bool { return r.equals(top) || r.equals(below[0]) })
	next := below[0].without(nulls)
	if h.Units = isUnits(next, data); !h.Units && !below[0].equals(top) && continuesHeader(top, next, data) {
		return h, doubtf(h.Titles+1, "%s could be a second row of the header %s, or data; set headerRows = 2 or headerRows = 1, "+
			"or skipRows = %d if it is the whole header", below[0], top, below[0].Line-1)
	}
	return h, nil
}

// singleSpaced forgets the blank lines of a file that has one after every row, since they set nothing apart.
func singleSpaced(rows []Row) []Row {
	if len(rows) < 4 || count(rows[1:], func(r Row) bool { return !r.AfterBlank }) > 0 {
		return rows
	}
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].AfterBlank = false
	}
	return rows
}

// without puts a stand-in for each cell that the user has said is null.
func (r Row) without(nulls []string) Row {
	r.Cells = slices.Clone(r.Cells)
	for at, text := range r.Cells {
		if text != "" && slices.Contains(nulls, text) {
			r.Cells[at] = "null"
		}
	}
	return r
}

func (r Row) equals(other Row) bool {
	return slices.Equal(r.Cells[:r.Extent()], other.Cells[:other.Extent()])
}

// headed counts the columns of numbers or dates that have a word in this row.
func headed(row Row, below []Row) (columns int) {
	if len(below) > 0 && !row.equals(below[0]) && below[0].isBracketed() {
		below = below[1:]
	}
	below = slices.DeleteFunc(slices.Clone(below), row.equals)
	for at, text := range row.Cells {
		if contentOf(text) == word && columnContent(below, at).isValue() && !recurs(row, at, below) {
			columns++
		}
	}
	return columns
}

// recurs reports whether a cell comes again in its column, as data does and a name does not.
func recurs(row Row, at int, below []Row) bool {
	return slices.ContainsFunc(below, func(r Row) bool { return r.cell(at) == row.Cells[at] && !r.equals(row) })
}

func recurringWords(row Row, below []Row) (words int) {
	for at, text := range row.Cells {
		if contentOf(text) == word && recurs(row, at, below) {
			words++
		}
	}
	return words
}

// isWords reports whether a row has no number or date, other than years.
func (r Row) isWords() bool {
	return !slices.ContainsFunc(r.Cells, func(text string) bool { return contentOf(text).isValue() && !isYear(text) })
}

type verdict uint8

const (
	isNames verdict = iota
	isData
	eitherWay
)

// judge tells names from data, by whether the row's numbers and dates are like those below them.
func judge(row Row, below []Row) verdict {
	var numbers, dates int
	for at, text := range row.Cells {
		switch own := contentOf(text); {
		case !own.isValue() || !isLike(text, below, at):
		case own == moment:
			dates++
		default:
			numbers++
		}
	}
	if numbers+dates == 0 {
		if words := recurringWords(row, below); words > 1 && 2*words >= row.Values() && headed(row, below) == 0 {
			return eitherWay
		}
		return isNames
	}
	start := slices.IndexFunc(row.Cells, func(text string) bool { return contentOf(text).isValue() })
	run := row.Cells[start:row.Extent()]
	steps := stepsOf(run)
	hasCorner := start > 0
	switch named := headed(row, below); {
	case named > 0 && dates > 0 && named <= numbers+dates:
		return eitherWay
	case named > 0:
		return isNames
	case len(below) == 0 && (steps.rising || steps.whole || (hasCorner && dates == len(run))):
		return isNames
	case dates > 0, len(below) == 0:
		return isData
	case steps.even && isYear(run[0]) && (steps.byOne || len(run) > 2), steps.byOne && run[0] == "0" && run[1] == "1":
		return isNames
	case steps.byOne && run[0] == "1" && hasCorner && len(run) > 2 && !stepsOf(below[0].Cells[min(start, below[0].Extent()):below[0].Extent()]).even:
		return isNames // of numbered columns
	case hasCorner && row.indent() == start && below[0].indent() == 0 && (steps.whole || steps.rising):
		return isNames // of a matrix
	case recurringWords(row, below) > 0, !hasCorner && !steps.rising && len(run) > 2:
		return isData
	case steps.whole || (steps.rising && hasCorner):
		return eitherWay
	}
	return isData
}

// isLike reports whether a number or date could be one of those in the column below it.
func isLike(text string, below []Row, at int) bool {
	own := contentOf(text)
	if len(below) == 0 {
		return !isYear(text)
	}
	if columnContent(below, at) != own {
		return false
	}
	if isYear(text) {
		return 2*count(below, func(r Row) bool { return isYear(r.cell(at)) }) > len(below)
	}
	return true
}

// steps describes cells that are all numbers, as the names of numbered columns would be.
type steps struct {
	whole       bool // all are digits alone
	rising      bool // there are several, and each is greater than the last
	even, byOne bool // there are several whole ones, equally far apart
}

func stepsOf(cells []string) steps {
	s := steps{whole: true, rising: len(cells) > 1, even: len(cells) > 1}
	var last, step float64
	for i, text := range cells {
		a := parseAmount(text)
		if !a.isNumber() {
			return steps{}
		}
		value := a[0].value
		if !a[0].fits {
			value = a[1].value
		}
		if i == 1 {
			step = value - last
		}
		_, whole := wholeNumber(text)
		s.whole, s.rising = s.whole && whole, s.rising && (i == 0 || value > last)
		s.even, last = s.even && whole && (i == 0 || (value-last == step && step != 0)), value
	}
	s.byOne = s.even && (step == 1 || step == -1)
	return s
}

// isBracketed reports whether a row holds only the likes of [kg] and (m/s).
func (r Row) isBracketed() bool {
	return !slices.ContainsFunc(r.Cells, func(text string) bool {
		if text == "" {
			return false
		}
		ends := text[:1] + text[len(text)-1:]
		return (ends != "[]" && ends != "()") || contentOf(text) == number
	})
}

func isUnits(row Row, below []Row) bool { return row.isBracketed() && headed(row, below) > 0 }

const longestUnit = 5

// continuesHeader reports whether the row after the header has names where all the others have numbers or dates.
func continuesHeader(top, next Row, below []Row) bool {
	if (next.Ragged && next.Extent() > len(top.Cells)) || !next.isWords() {
		return false
	}
	// A blank or repeated name is what a heading over several columns leaves.
	fillsGap := false
	for at, text := range next.Cells {
		fillsGap = fillsGap || (at > 0 && text != "" && (top.cell(at) == "" || top.cell(at) == top.cell(at-1)))
	}
	lacksKey := next.indent() > top.indent() && count(below, func(r Row) bool { return r.indent() > top.indent() }) == 0
	named, years := headed(next, below), 0
	for at, text := range next.Cells {
		if isYear(text) {
			if isLike(text, below, at) || columnContent(below, at) != number {
				return false
			}
			years++
		}
	}
	if fillsGap || lacksKey {
		return named > 0 || years > 1
	}
	var words []string
	for at, text := range next.Cells {
		if contentOf(text) == word && columnContent(below, at).isValue() {
			words = append(words, text)
		}
	}
	if named == 0 || years > 0 || len(words) == 0 {
		return false
	}
	if len(words) == 1 {
		// It must be the one word in the table's only column of values.
		isTyped := func(at int) bool { return columnContent(below, at).isValue() }
		at := slices.Index(next.Cells, words[0])
		for other := range top.Cells {
			if other != at && isTyped(other) {
				return false
			}
		}
		return next.Values() > 1 && len(below) > 2 && recurringWords(next, below) == 0 && !strings.ContainsAny(words[0], "0123456789") &&
			count(below, func(r Row) bool { return contentOf(r.cell(at)) == word }) == 0
	}
	// One long word in several columns stands in for values, but a unit is short.
	return len(words[0]) <= longestUnit || len(slices.Compact(words)) > 1
}

// Names joins the rows of a header. A heading stands for the blank cells to its right that have a name below them.
func Names(rows [][]string) []string {
	if len(rows) == 1 {
		return rows[0]
	}
	var parts [][]string
	for level, cells := range slices.Backward(rows) {
		parts = append(parts, make([][]string, max(len(cells)-len(parts), 0))...)
		heading := ""
		for at := range parts {
			text, hasBelow := strings.TrimSpace(Row{Cells: cells}.cell(at)), len(parts[at]) > 0
			startsGroup := slices.ContainsFunc(rows[:level], func(above []string) bool { return Row{Cells: above}.cell(at) != "" })
			if text == "" && hasBelow && !startsGroup {
				text = heading
			}
			heading = ""
			if hasBelow {
				heading = text
			}
			if text != "" && (!hasBelow || parts[at][0] != text) {
				parts[at] = slices.Insert(parts[at], 0, text)
			}
		}
	}
	names := make([]string, len(parts))
	for at := range parts {
		names[at] = strings.Join(parts[at], " ")
	}
	return names
}

// Repeats returns those rows of the header that are no data if they come again, as where files were joined.
func (s Options) Repeats(h Header, rows []Row) (repeats []Row) {
	if s.RepeatedHeaders == "keep" || h.End() > len(rows) {
		return nil
	}
	header, below := rows[h.Titles:h.End()], rows[h.End():]
	others := slices.DeleteFunc(slices.Clone(below), func(r Row) bool { return slices.ContainsFunc(header, r.equals) })
	for _, row := range header {
		hasWord := slices.ContainsFunc(row.Cells, func(text string) bool { return contentOf(text) == word })
		// A list of words may well hold its own name.
		if hasWord && (row.Extent() > 1 || headed(row, others) > 0) {
			repeats = append(repeats, row)
		}
	}
	return repeats
}
