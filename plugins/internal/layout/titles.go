package layout

import (
	"slices"
	"strings"
)

// MaxTitles is the most rows that are detected above a header, not counting comments.
const MaxTitles = 30

// countTitles counts the rows above the header.
func (s Options) countTitles(rows []Row) (int, *Doubt) {
	comments, doubt := countComments(rows)
	if doubt != nil {
		return comments, doubt
	}
	rest := rows[comments:]
	at := countLoneTitles(rest)
	for next := at + 1; next < len(rest) && next <= MaxTitles; next++ {
		switch followsLabels(rest[:next], rest[next], rest[next+1:]) {
		case isNames:
			at, doubt = next, nil
		case eitherWay:
			if s.HeaderRows > 1 && !rest[next].AfterBlank {
				at = next
			} else if doubt == nil {
				doubt = doubtBetween(rows, comments+at, comments+next)
			}
		}
	}
	// What was found may be the last of the header's rows.
	for s.HeaderRows > 1 && at > 0 && !rest[at].AfterBlank && !endsHeader(rest, at, s.HeaderRows) {
		at--
	}
	return comments + at, doubt
}

// endsHeader reports whether a header of that many rows from top takes in no data.
func endsHeader(rows []Row, top, size int) bool {
	last := top + size - 1
	if last >= len(rows) {
		return false
	}
	below := rows[last+1:]
	return rows[last].indent() > rows[top].indent() ||
		(rows[last].isWords() && (headed(rows[last], below) > 0 || slices.ContainsFunc(rows[last].Cells, isYear) || headed(rows[top], below) == 0))
}

func doubtBetween(rows []Row, first, second int) *Doubt {
	both := ""
	if second == first+1 && !rows[second].AfterBlank {
		both = ", or headerRows = 2 for both"
	}
	return doubtf(second, "the header could be %s, or %s above it; set skipRows = %d or skipRows = %d%s",
		rows[second], rows[first], rows[second].Line-1, rows[first].Line-1, both)
}

// IsComment reports whether a row starts as a comment does. It may still be a header, as #,name is.
func (r Row) IsComment() bool { return strings.HasPrefix(r.cell(0), "#") }

// countComments counts the first rows that start with #, up to one that is the header.
func countComments(rows []Row) (int, *Doubt) {
	end := slices.IndexFunc(rows, func(r Row) bool { return !r.IsComment() })
	if end <= 0 {
		return 0, nil
	}
	last, next, below := rows[end-1], rows[end], rows[end+1:]
	fits := func(r Row) bool {
		if r.Ragged && next.Ragged {
			return r.Extent() <= len(next.Cells) && len(r.Cells) >= next.Extent() && (r.Values() > 1 || len(next.Cells) == 1)
		}
		return r.Extent() >= next.Extent()
	}
	isProse := func(r Row) bool {
		return strings.HasPrefix(r.Cells[0], "##") || (strings.HasPrefix(r.Cells[0], "# ") && (r.Values() == 1 || (r.Spaced && !next.Spaced)))
	}
	switch {
	case !fits(last), last.Cells[0] != "#" && next.isWords() && headed(next, below) > 0 && !isUnits(next, below):
		return end, nil
	case !next.isWords() && judge(next, below) != isNames:
	case next.AfterBlank && last.Cells[0] != "#", isProse(last) && (end > 1 || last.Values() > 1):
		return end, nil
	case isProse(last):
		return 0, doubtBetween(rows, 0, 1)
	}
	// Rows such as #1,Alba may stand between the header and the first row with no #.
	top := end - 1
	for top > 0 && !rows[top].AfterBlank && fits(rows[top-1]) && !isProse(rows[top-1]) {
		top--
	}
	return top, nil
}

// countLoneTitles counts the rows of one value above a header of two or more.
func countLoneTitles(rows []Row) int {
	at := slices.IndexFunc(rows, func(r Row) bool { return r.Values() > 1 })
	if at <= 0 || at > MaxTitles {
		return 0
	}
	last, header, below := rows[at-1], rows[at], rows[at+1:]
	isPair, hasNames := header.Extent()-header.indent() == 2, judge(header, below) == isNames
	if last.Ragged && len(last.Cells) == 1 {
		// A stray delimiter in a file of one column, as in 1,5 or Doe, Jane, makes no header.
		alike := count(below, func(r Row) bool { return len(r.Cells) > 1 })
		stray := (isPair && !hasNames) || (header.Spaced && headed(header, below) == 0)
		if 2*alike < len(below) || (!header.AfterBlank && (alike == 0 || stray)) {
			return 0
		}
		return at
	}
	switch hasCorner := isPair && last.indent() == header.indent()+1; {
	case hasCorner && (!hasNames || (!header.AfterBlank && headed(header, below) == 0)):
		return at - 1
	case header.AfterBlank:
		return at
	case !hasNames:
		return 0
	case isPair && headed(header, below) == 0 && 2*count(below, func(r Row) bool { return r.Values() > 1 }) <= len(below):
		return 0 // a remark beside a list
	case !last.Ragged && len(below) == 0:
		return 0
	}
	return at
}

// followsLabels judges whether a row is the header, although rows of several values may stand above it. It returns
// isData for a row that is not.
func followsLabels(above []Row, row Row, below []Row) verdict {
	if row.Values() < 2 || contentOf(row.first()) == moment || slices.ContainsFunc(above, row.equals) {
		return isData
	}
	if count(above, func(r Row) bool { return r.Values() > 1 }) == 0 {
		return isData // those are lone titles
	}
	isProse := func(r Row) bool { return r.Spaced && !row.Spaced && contentOf(r.first()) == word }
	widest, hasLongProse := 1, false
	for _, r := range above {
		if isProse(r) && r.Values() > len(row.Cells) {
			hasLongProse = true
		} else {
			widest = max(widest, r.Values())
		}
	}
	if (row.Values() < widest && !row.AfterBlank) || (row.Values() <= widest && !row.isWords()) || judge(row, below) != isNames {
		return isData
	}
	named := headed(row, below)
	if row.Values() < widest && (named < 2 || 2*count(below, func(r Row) bool { return r.Extent() > row.Extent() }) > len(below)) {
		return isData
	}
	if named == 0 && (!row.isWords() || (hasLongProse && !row.AfterBlank)) {
		return isData
	}
	// Lines that are prose, or start with a label and its colon, head no table.
	isPlain := func(r Row) bool {
		return r.Values() < 2 || strings.HasSuffix(r.first(), ":") || isProse(r)
	}
	allPlain := count(above, isPlain) == len(above)
	records := count(above, func(r Row) bool { return r.Values() > 1 && contentOf(r.first()).isValue() })
	if row.Values() <= widest {
		if found := followsPairs(above, row, named, allPlain, records); found != isData || records > 0 || !startsValues(above, row, below) {
			return found
		}
		return eitherWay
	}
	filled := count(below, func(r Row) bool {
		return r.Values() > widest || (r.Ragged && len(r.Cells) >= row.Extent() && len(r.Cells) > longest(above))
	})
	hasYears := slices.ContainsFunc(row.Cells, isYear) && stepsOf(row.Cells[max(row.Extent()-2, 0):row.Extent()]).even
	switch last := above[len(above)-1]; {
	case 2*filled < len(below), len(below) == 0 && records > 0:
		return isData
	case named == 0 && !hasYears && !row.AfterBlank && !allPlain:
		return isData
	case named == 0 && !hasYears && !isPlain(last) && last.isWords() && last.Extent() >= row.Extent():
		return eitherWay // a header with gaps, above text
	case records > 1, !row.AfterBlank && !isPlain(last) && groupsColumns(last, row):
		return eitherWay
	}
	return isNames
}

func longest(rows []Row) int {
	return len(slices.MaxFunc(rows, func(a, b Row) int { return len(a.Cells) - len(b.Cells) }).Cells)
}

// followsPairs is followsLabels for a row that is no wider than what stands above it.
func followsPairs(above []Row, row Row, named int, allPlain bool, records int) verdict {
	first := above[slices.IndexFunc(above, func(r Row) bool { return r.Values() > 1 })]
	last := above[len(above)-1]
	// In a ragged file, a line of one field cannot be a row of the table.
	apart := row.AfterBlank || (last.Ragged && len(last.Cells) == 1)
	switch {
	case allPlain && named > 0:
		return isNames
	case allPlain && row.AfterBlank && row.Values() == first.Values():
		return eitherWay
	case named == 0:
		return isData
	case row.Values() == 2 && records == 0 && !first.isWords() && (apart || named == 2):
		return isNames
	case apart && count(above, func(r Row) bool { return r.Values() > 1 }) == 1 && named > 1 && (!row.AfterBlank || !first.isWords()):
		return isNames
	case row.AfterBlank, named == row.Values() && records == 0 && len(above) > 1:
		return eitherWay
	}
	return isData
}

// startsValues reports whether a pair of words heads a column of nothing but numbers or dates, below what may be
// labels: either each has another word there, or the first has a value and so makes a poor header.
func startsValues(above []Row, row Row, below []Row) bool {
	at := row.Extent() - 1
	isWord := func(r Row) bool { return contentOf(r.cell(at)) == word }
	if row.Values() != 2 || len(below) < 2 || !isWord(row) || !columnContent(below, at).isValue() || count(below, isWord) > 0 || recurs(row, at, above) {
		return false
	}
	return !above[0].isWords() || (len(above) > 1 && count(above, isWord) == len(above))
}

// groupsColumns reports whether a row could hold headings over the names right below it.
func groupsColumns(row, names Row) bool {
	if !row.isWords() || (row.Ragged && row.Extent() <= 2 && len(row.Cells) < names.Extent()) {
		return false
	}
	hasGaps := row.Values() < row.Extent()-names.indent()
	distinct := slices.Compact(slices.Sorted(slices.Values(names.Cells[names.indent():names.Extent()])))
	repeatsNames := len(distinct) < names.Extent()-names.indent()
	return hasGaps || repeatsNames || row.Values() > 2 || names.indent() > row.indent()
}
