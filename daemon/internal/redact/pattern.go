package redact

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// The start of a secret is hidden from this many characters on before a mark of a cut, and from that many anywhere.
	shortestMarked, shortestUnmarked = 4, 20
	cutMark                          = "…"
)

// pattern is a secret with every spelling of each of its characters, as encoders differ in which ones they escape.
type pattern struct {
	value      string
	characters [][]string
	openings   []string // every match starts with one of these
	public     int      // how many of its first characters are an address's scheme and host, which messages show
}

var origin = regexp.MustCompile(`^[a-z][a-z0-9+]*://([\w.:-]+([/?]|$))?`)

func newPattern(value string) *pattern {
	p := &pattern{value: value, public: len(origin.FindString(value))}
	known := map[string][]string{}
	for rest, afterSpace := value, false; rest != ""; {
		_, size := utf8.DecodeRuneInString(rest)
		character := rest[:size]
		if known[character] == nil {
			known[character] = spellings(character)
		}
		ways, isSpace := known[character], strings.TrimSpace(character) == ""
		if isSpace && afterSpace { // an excerpt makes one space of several
			ways = append(slices.Clone(ways), "")
		}
		p.characters, rest, afterSpace = append(p.characters, ways), rest[size:], isSpace
	}
	plain := 0
	for plain < min(len(p.characters), shortestMarked) && len(p.characters[plain]) == 1 {
		plain++
	}
	if p.openings = p.characters[0]; plain > 0 {
		p.openings = []string{value[:plain]}
	}
	return p
}

func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start := 0; ; start++ {
			skipped := strings.Index(text[start:], part)
			if start += skipped; skipped < 0 || !yield(start) {
				return
			}
		}
	}
}

func (p *pattern) appendMatches(found []span, text string, orStart bool) []span {
	for _, opening := range p.openings {
		for start := range occurrences(text, opening) {
			if length := p.match(text[start:], orStart); length > 0 {
				found = append(found, span{start, start + length})
			}
		}
	}
	return found
}

// match returns the length of the secret that a text begins with, or of the secret's start. It is 0 for neither.
// One spelling can begin another, as % does %25, so it follows every place that the characters so far can end at.
func (p *pattern) match(text string, orStart bool) (length int) {
	ends, next := make([]int, 1, 8), make([]int, 0, 8)
	for i, ways := range p.characters {
		for _, end := range ends {
			for _, way := range ways {
				if strings.HasPrefix(text[end:], way) && !slices.Contains(next, end+len(way)) {
					next = append(next, end+len(way))
				}
			}
		}
		if len(next) == 0 {
			return length
		}
		ends, next = next, ends[:0]
		if matched, end := i+1-p.public, slices.Max(ends); orStart && (matched >= shortestUnmarked || (matched >= shortestMarked && isCut(text[end:]))) {
			length = end
		}
	}
	// A quote after the secret closes the text, and is not a doubled one.
	if last := p.value[len(p.value)-1]; last == '"' || last == '\'' {
		return slices.Min(ends)
	}
	return slices.Max(ends)
}

func isCut(rest string) bool {
	return strings.HasPrefix(rest, cutMark) || strings.HasPrefix(rest, "...")
}

// appendEndings finds the end of the secret where a text has lost its beginning.
func (p *pattern) appendEndings(found []span, text string) []span {
	for mark := range occurrences(text, cutMark) {
		start := mark + len(cutMark)
		if len(text)-start < shortestMarked {
			break
		}
		for at := range occurrences(p.value, text[start:start+shortestMarked]) {
			if ending := p.value[at:]; strings.HasPrefix(text[start:], ending) {
				found = append(found, span{start, start + len(ending)})
				break
			}
		}
	}
	return found
}
