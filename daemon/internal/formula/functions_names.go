package formula

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/weft/weft/sdk/table"
)

var nameFunctions = []*function{
	{
		signature: "similarity(a, b)", takes: []need{aText},
		help: "How alike two names are, from 0 to 1: the share of their pairs of letters that both have. Letter case, accents, punctuation, " +
			"the order of words and legal forms such as Ltd do not count. A text with no letter or digit is like no other.",
		example: `[similarity("ACME Ltd.", "Acme"), similarity("Anna", "Anne")]`, result: `[1,0.6]`,
		bind: func(c *call) *node { return c.computes(table.Float, similarity) },
	},
}

// legalForms are those of weft/fuzzy, whose similarity this one agrees with.
var legalForms = strings.Fields("ag bv co company corp corporation gmbh inc incorporated limited llc llp ltd nv plc sa sarl spa the")

var spelledOut = strings.NewReplacer("ß", "ss", "&", " and ")

// nameWords returns the words that tell a name from others, in sorted order.
func nameWords(name string) []string {
	plain := strings.Map(func(r rune) rune {
		if isAccent := r >= 0x300 && r <= 0x36f; isAccent || r == '.' || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	words := strings.FieldsFunc(spelledOut.Replace(plain), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
	isLegalForm := func(word string) bool { return slices.Contains(legalForms, word) }
	if slices.ContainsFunc(words, func(word string) bool { return !isLegalForm(word) }) {
		words = slices.DeleteFunc(words, isLegalForm)
	}
	slices.Sort(words)
	return words
}

// letterPairs returns a name's pairs of neighbouring letters, sorted. A space stands around each word.
func letterPairs(name string) []uint64 {
	pairs := make([]uint64, 0, len(name)+1)
	for _, word := range nameWords(name) {
		before := uint64(' ')
		for _, letter := range word {
			pairs, before = append(pairs, before<<32|uint64(letter)), uint64(letter)
		}
		pairs = append(pairs, before<<32|' ')
	}
	slices.Sort(pairs)
	return pairs
}

func similarity(in *operands) *table.Column {
	const bytesPerLetter, perName = 32, 64
	known := map[string][]uint64{} // a join gives each name many times
	pairsOf := func(name string) []uint64 {
		pairs, ok := known[name]
		if !ok {
			in.reserve(bytesPerLetter*len(name) + perName)
			pairs = letterPairs(name)
			known[name] = pairs
		}
		return pairs
	}
	scores := make([]float64, in.n)
	return table.NewFloats(scores, in.eachRow(func(i int) error {
		a, b := pairsOf(in.text(0, i)), pairsOf(in.text(1, i))
		scores[i] = float64(2*countShared(a, b)) / float64(max(1, len(a)+len(b)))
		return nil
	}))
}

func countShared(a, b []uint64) (shared int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return shared
}
