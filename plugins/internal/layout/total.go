package layout

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// totalLabels are in lower case, without punctuation.
var totalLabels = []string{
	"total", "totals", "grand total", "overall total", "sum", "sum total", "subtotal", // English
	"summe", "summen", "gesamt", "gesamtsumme", "gesamtbetrag", "gesamtergebnis", "insgesamt", "endsumme", "zusammen", // German
	"totaux", "total général", "total general", "somme", "ensemble", // French
	"totale", "totali", "totale complessivo", "totale generale", "somma", // Italian
	"totales", "suma", "suma total", "total geral", "totais", "soma", // Spanish and Portuguese
	"totaal", "eindtotaal", // Dutch
	"totalt", "summa", "totalsumma", "i alt", "ialt", "hovedtotal", "yhteensä", "samtals", // Nordic
	"razem", "ogółem", "łącznie", "suma końcowa", "celkem", "celkový součet", "součet", "spolu", "celkom", "ukupno", "skupaj", // Slavic
	"итого", "всего", "общий итог", "разом", "всього", "усього", "общо",
	"összesen", "végösszeg", "σύνολο", "σύνολα", "γενικό σύνολο", "toplam", "genel toplam", "kokku", "kopā", "iš viso",
}

type label uint8

const (
	noLabel    label = iota
	looseLabel       // Total sales, or Total Wine
	exactLabel
)

func labelOf(text string) label {
	if len(text) > 2*longestValue {
		return noLabel
	}
	// As in Total (EUR), Total 2026 and ** Total: **
	text, _, _ = strings.Cut(strings.TrimLeft(text, "( "), "(")
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	is := func(words []string) bool {
		joined := strings.Join(words, " ")
		return slices.ContainsFunc(totalLabels, func(label string) bool { return strings.EqualFold(label, joined) })
	}
	switch {
	case is(words):
		return exactLabel
	case len(words) > 1 && (is(words[:1]) || is(words[len(words)-1:])):
		return looseLabel
	}
	return noLabel
}

func (r Row) label() (best label) {
	for _, text := range r.Cells {
		best = max(best, labelOf(text))
	}
	return best
}

// IsLabelledTotal reports whether a row has a number and calls itself a total.
func (r Row) IsLabelledTotal() bool { return r.label() != noLabel && r.hasNumber() }

func (r Row) hasNumber() bool {
	return slices.ContainsFunc(r.Cells, func(text string) bool { return contentOf(text) == number })
}

// FindTotal returns which of a table's last rows may be its total, or -1. Only notes may stand below it.
// [Sums.Judge] has the last word.
func FindTotal(tail []Row) int {
	at := len(tail) - 1
	for at >= 0 && tail[at].Values() == 1 && contentOf(tail[at].first()) == word {
		at--
	}
	if at < 0 || tail[at].IsLabelledTotal() {
		return at
	}
	// With no label, it has only numbers, and lacks the first cell of the rows above it.
	row := tail[at]
	isBare := !slices.ContainsFunc(row.Cells, func(text string) bool { return text != "" && contentOf(text) != number })
	if isBare && at > 1 && count(tail[:at], func(r Row) bool { return r.indent() < row.indent() }) == at {
		return at
	}
	return -1
}

// Sums adds up the columns of the rows above a total.
type Sums struct {
	rows    int64
	columns []columnSum
}

type columnSum struct {
	filled, numbers int64
	spellings       [len(amount{})]sum
}

// sum is compensated, so that a million amounts still add up to the cent.
type sum struct {
	value, lost, magnitude, largest float64
	misfit                          bool
}

func (s *sum) add(value float64) {
	step := value - s.lost
	next := s.value + step
	s.value, s.lost = next, next-s.value-step
	s.magnitude, s.largest = s.magnitude+math.Abs(value), max(s.largest, math.Abs(value))
}

// maxWords is how many cells that are no numbers show a column to have none.
const maxWords = 1000

// Add takes a cell of the current row.
func (s *Sums) Add(at int, text string) {
	if text == "" {
		return
	}
	s.columns = append(s.columns, make([]columnSum, max(at+1-len(s.columns), 0))...)
	column := &s.columns[at]
	if column.filled++; column.filled > maxWords && column.numbers == 0 {
		return
	}
	if a := parseAmount(text); a.isNumber() {
		column.numbers++
		for i, spelled := range a {
			column.spellings[i].add(spelled.value)
			column.spellings[i].misfit = column.spellings[i].misfit || !spelled.fits
		}
	}
}

// EndRow counts a row.
func (s *Sums) EndRow() { s.rows++ }

// fit is how well a cell matches its column's sum.
type fit uint8

const (
	unrelated fit = iota // as an average or a rate is
	dwarfs               // it is far greater than any row, as a total of more rows, or one of subtotals too, would be
	nearly
	neutral // zero, or 100% for rounded shares
	exactly
)

// nearShare is how far from its column's sum a total is still taken for a wrong one.
const nearShare = 0.05

func (c columnSum) fit(text string) (best fit, sum float64) {
	for i, total := range parseAmount(text) {
		s := c.spellings[i]
		if !total.fits || s.misfit {
			continue
		}
		own, gap, size := unrelated, math.Abs(s.value-total.value), math.Abs(total.value)
		switch {
		case s.magnitude == 0 && size == 0:
			own = neutral
		case gap <= 2e-15*s.magnitude:
			own = exactly
		case size == 1 && gap < 0.01 && strings.Contains(text, "%"):
			own = neutral
		case gap <= nearShare*size:
			own = nearly
		case c.numbers > 3 && size > s.largest && math.Abs(s.value-2*total.value) <= 2e-15*s.magnitude,
			c.numbers > 4 && size > 2*s.largest:
			own = dwarfs
		}
		if own >= best {
			best, sum = own, s.value
		}
	}
	return best, sum
}

// Judge reports whether the row at that position in the tail is the total of the rows that were added, and so no
// row. The tail's lines must be numbered.
func (s *Sums) Judge(tail []Row, at int) (bool, *Doubt) {
	row, label := tail[at], tail[at].label()
	var fits [exactly + 1]int
	var mismatch string
	// Data has the dates and names that every other row has, and a total lacks them.
	var details, gaps, digits int
	for i := range max(len(row.Cells), len(s.columns)) {
		var column columnSum
		if i < len(s.columns) {
			column = s.columns[i]
		}
		switch text := row.cell(i); {
		case labelOf(text) != noLabel:
		case contentOf(text) == nothing:
			if column.filled == s.rows && column.numbers == 0 && s.rows > 0 {
				gaps++
			}
		case contentOf(text) != number:
			details++
		default:
			own, sum := column.fit(text)
			fits[own]++
			if own == exactly {
				digits += len(strings.Trim(strings.Map(onlyDigits, text), "0"))
			} else if own != neutral && (own == nearly || mismatch == "") {
				mismatch = fmt.Sprintf("it has %s where the rows add up to %s", text, strconv.FormatFloat(roundSum(sum), 'f', -1, 64))
			}
		}
	}
	// Few digits may add up by chance.
	isSure, allFit := digits > 2 && s.rows > 1, fits[unrelated]+fits[dwarfs]+fits[nearly] == 0
	addsUp := fits[exactly] > 0 && fits[nearly] == 0
	var isTotal, isDoubtful bool
	switch label {
	case exactLabel:
		isTotal = (allFit && details == 0) || (addsUp && (gaps > 0 || (isSure && details == 0)))
		isDoubtful = fits[exactly]+fits[nearly] > 0 || (details == 0 && s.rows > 1 && gaps+fits[dwarfs] > 0)
	case looseLabel:
		isTotal = addsUp && details == 0 && (gaps > 0 || isSure)
		isDoubtful = s.rows > 1 && (isSure || (details == 0 && fits[exactly]+fits[nearly] > 0))
	case noLabel:
		isDoubtful = addsUp && (allFit || isSure)
	}
	if isTotal && at == len(tail)-1 {
		return true, nil
	}
	if !isTotal && !isDoubtful {
		return false, nil
	}
	problem := "could be a total or a row of data"
	if isTotal {
		problem = "is a total with notes below it"
	} else if mismatch != "" && !addsUp {
		problem = "looks like a total, but " + mismatch
	}
	return false, doubtf(at, "%s %s; set skipFooter = %d to leave it out, or skipFooter = 0 to keep it",
		row, problem, tail[len(tail)-1].Line-row.Line+1)
}

// TotalSkipped words, for the log, that a row was taken for the total.
func TotalSkipped(row Row) string {
	return fmt.Sprintf("skipped the total %s; if it is a row, set skipFooter = 0", row)
}

func onlyDigits(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}

// roundSum drops the digits that only binary fractions add.
func roundSum(sum float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(sum, 'e', 13, 64), 64) // it was just printed
	return rounded
}
