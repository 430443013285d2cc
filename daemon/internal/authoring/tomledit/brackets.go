package tomledit

import (
	"regexp"
	"slices"
	"strings"
)

// respell writes a value in place of an old value that is whole. Members that stay keep their spelling and comments.
func (e *editor) respell(old *located, wanted Value) string {
	if old.kind != wanted.Kind || old.text != wanted.Text {
		return wanted.String()
	}
	if inner := (&editor{text: e.text}); inner.respellInPlace(old, wanted) {
		return inner.render(old.at)
	}
	if slices.ContainsFunc(old.children, func(child *located) bool { return !child.whole }) {
		return wanted.String()
	}
	p, members := pair(old, wanted), make([]string, len(wanted.Members))
	for i, member := range wanted.Members {
		members[i] = wanted.spell(member)
		if p.partners[i] >= 0 {
			child, key := old.children[p.partners[i]], &editor{text: e.text}
			key.rename(child, member.Key)
			members[i] = key.render(span{child.start, child.at.start}) + e.respell(child, member.Value)
		}
	}
	gaps := e.gaps(old)
	if !slices.ContainsFunc(gaps, func(g gap) bool { return g.below != "" }) {
		return wanted.enclose(members)
	}
	text := e.layOut(old, gaps, members, p)
	if len(members) == 0 && !strings.Contains(text, "#") {
		return wanted.String()
	}
	return text
}

// respellInPlace reports whether the members are the same ones in the same order, so that nothing between them changes.
func (e *editor) respellInPlace(old *located, wanted Value) bool {
	if old.kind != wanted.Kind || !pair(old, wanted).isInPlace() {
		return false
	}
	for i, child := range old.children {
		e.rename(child, wanted.Members[i].Key)
		if child.whole {
			e.replace(child.at, e.respell(child, wanted.Members[i].Value))
		} else if !e.respellInPlace(child, wanted.Members[i].Value) {
			return false
		}
	}
	return true
}

// gap is what follows an opening bracket or a member, up to the next member or the closing bracket.
type gap struct {
	comma   bool
	comment string // on the same line, with the spaces before it
	below   string // from the line's end on; it belongs to what comes next
}

var gapParts = regexp.MustCompile(`(?s)^[ \t]*?(,)?([ \t]*#[^\n]*)?[ \t]*(\r?\n.*)?$`)

func (e *editor) gaps(old *located) []gap {
	var gaps []gap
	read := func(start, end int) {
		parts := gapParts.FindStringSubmatch(e.text[start:end])
		if parts == nil {
			parts = []string{"", ",", "", ""}
		}
		gaps = append(gaps, gap{parts[1] != "", parts[2], parts[3]})
	}
	at := old.at.start + 1
	for _, child := range old.children {
		read(at, child.start)
		at = child.at.end
	}
	read(at, old.at.end-1)
	return gaps
}

// banners returns the comments of a gap that an empty line parts from the member below.
func (g gap) banners() string {
	_, lines, _ := strings.Cut(g.below, "\n")
	if lines = lines[:attachedAt(lines)]; !strings.Contains(lines, "#") {
		return ""
	}
	return "\n" + strings.TrimSuffix(lines, "\n")
}

// layOut lays members out over several lines, each with the comments above and beside its partner.
func (e *editor) layOut(old *located, gaps []gap, members []string, p pairing) string {
	newLine, last := "\n  ", gaps[len(gaps)-1]
	if at := slices.IndexFunc(gaps[:len(gaps)-1], func(g gap) bool { return g.below != "" }); at >= 0 {
		newLine = gaps[at].below[strings.LastIndexByte(gaps[at].below, '\n'):]
	}
	var text strings.Builder
	text.WriteString(e.text[old.at.start:old.at.start+1] + gaps[0].comment)
	keepBanners := func(before int) {
		first := before
		for first > 0 && !p.taken[first-1] {
			first--
		}
		for _, removed := range gaps[first:before] {
			text.WriteString(removed.banners())
		}
	}
	previous := -1 // the old position of what was written last
	for i, member := range members {
		above, comment, partner := newLine, "", p.partners[i]
		if partner >= 0 {
			keepBanners(partner)
			above, comment = gaps[partner].below, gaps[partner+1].comment
		}
		if above == "" && partner != previous+1 {
			above = newLine
		} else if above == "" && i > 0 {
			above = " "
		}
		text.WriteString(above + member)
		if i < len(members)-1 || last.comma || len(gaps) == 1 {
			text.WriteByte(',')
		}
		text.WriteString(comment)
		if previous = partner; partner < 0 {
			previous = len(gaps)
		}
	}
	keepBanners(len(old.children))
	if last.below == "" && previous != len(old.children)-1 {
		last.below = "\n"
	}
	return text.String() + last.below + e.text[old.at.end-1:old.at.end]
}
