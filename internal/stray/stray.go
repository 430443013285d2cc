// Package stray finds the columns that are text only for a few words, such as "pending", among numbers or dates.
package stray

import (
	"cmp"
	"strings"
)

// OfAnotherDay stands for the word in a column that is text only because it had words in an earlier run.
const OfAnotherDay = "…"

// Tally counts one column's cells.
type Tally struct {
	Values   int64 // numbers and dates
	HasCodes bool  // some text has a digit

	words int64
	first string
}

// HasDigit reports whether text has one from 0 to 9.
func HasDigit(text string) bool {
	for i := range len(text) {
		if text[i]-'0' <= 9 {
			return true
		}
	}
	return false
}

// AddText counts a cell that is no number or date.
func (t *Tally) AddText(text string) {
	const longest = 60
	switch {
	case t.HasCodes || text == "":
	case HasDigit(text):
		t.HasCodes = true
	default:
		t.words++
		if t.first == "" {
			t.first = strings.Clone(strings.ToValidUTF8(text[:min(len(text), longest)], ""))
		}
	}
}

// Add takes in the tally of later cells.
func (t *Tally) Add(later Tally) {
	t.Values, t.words = t.Values+later.Values, t.words+later.words
	t.HasCodes, t.first = t.HasCodes || later.HasCodes, cmp.Or(t.first, later.first)
}

// Word returns the first word if most cells are values and the rest hold no digit. Where all are values, it returns
// earlier, the word that made the column text on another day.
func (t *Tally) Word(earlier string) string {
	if t.HasCodes || t.Values <= t.words {
		return ""
	}
	return cmp.Or(t.first, earlier)
}

// First returns the first word, if no text has a digit.
func (t *Tally) First() string {
	if t.HasCodes {
		return ""
	}
	return t.first
}
