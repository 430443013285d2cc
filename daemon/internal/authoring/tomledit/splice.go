package tomledit

import (
	"cmp"
	"slices"
	"strings"
)

// editor gathers changes to parts of one text.
type editor struct {
	text    string
	splices []splice
}

type splice struct {
	span
	text string
	turn int // among those that start at one place
}

// Keys that are added at one place must come before the sections that are, or they would fall into those.
const (
	keysTurn = iota
	sectionsTurn
	replacementsTurn
)

func (e *editor) add(at int, lines string) {
	e.splices = append(e.splices, splice{span{at, at}, lines, keysTurn})
}

func (e *editor) addSection(at int, lines string) {
	e.splices = append(e.splices, splice{span{at, at}, lines, sectionsTurn})
}

func (e *editor) replace(at span, text string) {
	if text != e.text[at.start:at.end] {
		e.splices = append(e.splices, splice{at, text, replacementsTurn})
	}
}

// rename changes a key wherever it is written, so that what is under it stays in place.
func (e *editor) rename(old *located, key string) {
	for i := 0; i < len(old.mentions) && old.key != key; i++ {
		e.replace(old.mentions[i], dotted(key))
	}
}

// render returns a part of the text with its changes. One that lies within another is void.
func (e *editor) render(part span) string {
	slices.SortStableFunc(e.splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.turn, b.turn), cmp.Compare(b.end, a.end))
	})
	var text strings.Builder
	at := part.start
	for _, s := range e.splices {
		isAdded := s.turn != replacementsTurn
		if s.start < part.start || s.end > part.end || (!isAdded && s.start < at) || (isAdded && s.start == part.start && s.start > 0) {
			continue
		}
		text.WriteString(e.text[at:max(at, s.start)] + s.text)
		at = max(at, s.end)
	}
	return text.String() + e.text[at:part.end]
}
