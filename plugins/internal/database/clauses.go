package database

import (
	"slices"
	"strconv"
	"strings"
)

// word returns the token at a position in small letters, or nothing.
func (s *Statement) word(at int) string {
	if at >= len(s.words) {
		return ""
	}
	return strings.ToLower(s.words[at])
}

// Aggregates reports whether a row of the result may be made of several of the rows that the query selects.
func (s *Statement) Aggregates() bool {
	for at := range s.words {
		switch word, next := s.word(at), s.word(at+1); {
		case word == "group" && next == "by", word == "over" && next == "(":
			return true
		case next == "(" && slices.Contains([]string{"max", "min", "count", "sum", "avg"}, word) && !s.isInScalarQuery(at):
			return true
		}
	}
	return false
}

// isInScalarQuery is true within brackets that hold no :cursor, such as a subquery that counts an order's lines.
func (s *Statement) isInScalarQuery(at int) bool {
	start, end := at, at
	for depth := 0; depth >= 0; {
		if start--; start < 0 {
			return false
		}
		depth += map[string]int{")": 1, "(": -1}[s.words[start]]
	}
	for depth := 0; depth >= 0 && end < len(s.words); end++ {
		depth += map[string]int{"(": 1, ")": -1}[s.words[end]]
	}
	isTable := start == 0 || slices.Contains([]string{"as", "from", "join", "materialized"}, s.word(start-1))
	return s.word(start+1) == "select" && !isTable && !slices.Contains(s.words[start:end], ":cursor")
}

// Limit is a LIMIT or FETCH FIRST.
type Limit struct {
	Rows     int64
	IsOuter  bool // it is in no brackets, so it cuts the result itself
	IsRising bool // an ORDER BY comes before it, whose first term is not descending
}

// Limits returns those that cut the rows which :cursor selects. One of a single row counts only outside brackets,
// since within them it usually picks a value.
func (s *Statement) Limits() (limits []Limit) {
	type brackets struct{ hasCursor, isRising, inFirstTerm bool }
	open := []brackets{{}}
	for at := range s.words {
		count, here := at+1, &open[len(open)-1]
		switch word := s.word(at); {
		case word == "(":
			open = append(open, brackets{})
			continue
		case word == ")" && len(open) > 1:
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			outer.hasCursor = outer.hasCursor || here.hasCursor
			continue
		case word == ":cursor":
			here.hasCursor = true
			continue
		case word == "order" && s.word(at+1) == "by":
			here.isRising, here.inFirstTerm = true, true
			continue
		case here.inFirstTerm && (word == "," || word == "desc"):
			here.isRising, here.inFirstTerm = word == ",", false
			continue
		case word == "fetch":
			count++
		case word != "limit":
			continue
		case s.word(count+1) == ",": // after an offset
			count += 2
		}
		written := s.word(count)
		if strings.HasPrefix(written, ":") {
			value, _ := s.values.Get(s.words[count][1:])
			written = value.String()
		}
		isOuter := len(open) == 1
		if rows, _ := strconv.ParseInt(written, 10, 64); (isOuter && rows > 0) || (here.hasCursor && rows > 1) {
			limits = append(limits, Limit{Rows: rows, IsOuter: isOuter, IsRising: here.isRising})
		}
	}
	return limits
}
