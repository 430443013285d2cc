package layout

import (
	"slices"
	"strings"
)

// Sheet is what a sheet seems to hold.
type Sheet uint8

// The sorts of sheet.
const (
	Table      Sheet = iota
	List             // a table of one column
	MaybeCover       // or a small table
	Cover            // or nothing at all
)

var coverNames = []string{
	"cover", "cover sheet", "cover page", "coversheet", "title", "title page", "about", "info", "information", "readme", "read me", "notes",
	"instructions", "introduction", "contents", "table of contents", "metadata", "deckblatt", "titel", "inhalt", "hinweise",
	"sommaire", "page de garde", "portada", "copertina", "voorblad",
}

// JudgeSheet looks at a sheet's name and its first rows.
func JudgeSheet(name string, rows []Row) Sheet {
	if len(rows) == 0 {
		return Cover
	}
	isNamed := slices.Contains(coverNames, strings.ToLower(strings.TrimSpace(name)))
	lone := count(rows, func(r Row) bool { return r.Values() == 1 })
	labels := count(rows, func(r Row) bool { return r.Values() == 2 && strings.HasSuffix(r.first(), ":") })
	prose := count(rows, func(r Row) bool { return r.Values() == 1 && len(strings.Fields(r.first())) > 2 })
	switch isShort := len(rows) <= MaxTitles; {
	case isShort && lone+labels == len(rows) && (isNamed || labels > 1):
		return Cover
	case isShort && isNamed:
		return MaybeCover
	case lone == len(rows):
		hasValues := columnContent(rows[1:], rows[0].indent()).isValue() && len(rows) > 2
		isSpreadOut := slices.ContainsFunc(rows[1:], func(r Row) bool { return r.AfterBlank })
		hasSentence := len(strings.Fields(rows[0].first())) > 1 && (prose > 0 || isSpreadOut || len(rows) == 1)
		if isShort && !hasValues && hasSentence {
			return MaybeCover
		}
		return List
	case isShort && holdsPairs(rows):
		return MaybeCover
	}
	return Table
}

// holdsPairs reports whether rows are labels with values of all sorts, as Author and Created are.
func holdsPairs(rows []Row) bool {
	pairs := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Values() == 1 })
	if slices.ContainsFunc(pairs, func(r Row) bool { return r.Values() > 2 || contentOf(r.first()) != word }) {
		return false
	}
	at := pairs[0].Extent() - 1
	hasValue := slices.ContainsFunc(pairs, func(r Row) bool { return contentOf(r.cell(at)) == moment })
	return (len(pairs) == 1 && rows[0].Values() == 1 && rows[len(rows)-1].Values() == 2) || !pairs[0].isWords() || (hasValue && columnContent(pairs[1:], at) == word)
}
