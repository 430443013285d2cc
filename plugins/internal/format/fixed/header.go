package fixed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/colname"
)

// header finds the lines that are no rows: the columns' names, also on each page of a report, and rules of dashes.
type header struct {
	File
	names []string
	line  string // empty if there is none

	firstLine int64
	first     []string // the first row, while it could be a header with other names
	rows      int
	numbers   []int // how many later rows have one in each column, or -1 once one has a word
}

func newHeader(f File) *header {
	h := &header{File: f}
	for _, field := range f.Fields {
		if field.Name != "" {
			h.names = append(h.names, colname.Fold(field.Name))
		}
	}
	return h
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// covers must be given each line in turn.
func (h *header) covers(number int64, line string, cells []string) bool {
	line = strings.TrimRight(line, " ")
	isRule := strings.Trim(line, "-=+| ") == "" && (strings.Contains(line, "---") || strings.Contains(line, "==="))
	switch {
	case h.NoHeader:
		return false
	case line == h.line, isRule:
		return true
	case h.rows == 0 && h.line == "" && h.matchesNames(cells):
		h.line = line
		h.Log.Info(fmt.Sprintf("%s: took line %d for the header", h.Name, number))
		return true
	}
	if h.rows++; h.rows == 1 && h.line == "" && h.SkipRows == nil && !slices.ContainsFunc(cells, hasDigit) {
		h.firstLine, h.first, h.numbers = number, slices.Clone(cells), make([]int, len(cells))
	} else if h.first != nil {
		h.count(cells)
	}
	return false
}

// matchesNames lets widths rename fewer than half of the columns.
func (h *header) matchesNames(cells []string) bool {
	same := 0
	for at, text := range cells {
		if colname.Fold(text) == h.names[at] {
			same++
		} else if hasDigit(text) {
			return false
		}
	}
	return 2*same > len(cells)
}

func (h *header) isNull(text string) bool { return text == "" || slices.Contains(h.Nulls, text) }

func (h *header) count(cells []string) {
	for at, text := range cells {
		switch {
		case h.numbers[at] < 0 || h.isNull(text):
		case hasDigit(text):
			h.numbers[at]++
		default:
			h.numbers[at] = -1
		}
	}
}

// doubt fails if the first row has only words, and one of them stands above nothing but numbers.
func (h *header) doubt() error {
	for at, text := range h.first {
		if h.numbers[at] > 0 && !h.isNull(text) {
			return h.FailAt(h.firstLine, fmt.Sprintf("this line may be a header, with %q above numbers; set skipRows to the lines above the first row, or header = false if it is a row", text))
		}
	}
	return nil
}
