package tomledit

import (
	"regexp"
	"slices"
	"strings"
)

// respell writes a value in place of an old value that is whole. Members that stay keep their spelling and comments.
func (e *editor) respell(old *located, wanted Value) string {
	if old.value().equal(wanted) {
		return e.text[old.at.start:old.at.end]
	}
	if old.kind != wanted.Kind || len(old.children) == 0 || len(wanted.Members) == 0 ||
		slices.ContainsFunc(old.children, func(child *located) bool { return !child.whole }) {
		return wanted.String()
	}
	partners, members := pair(old, wanted), make([]string, len(wanted.Members))
	for i, member := range wanted.Members {
		members[i] = wanted.spell(member)
		if partners[i] >= 0 {
			child := old.children[partners[i]]
			members[i] = e.text[child.start:child.at.start] + e.respell(child, member.Value)
		}
	}
	gaps := e.gaps(old)
	if !slices.ContainsFunc(gaps, func(g gap) bool { return g.below != "" }) {
		return wanted.enclose(members)
	}
	return e.layOut(old, gaps, members, partners)
}

// pair returns, for each wanted member, the position of the old one that it is or replaces, or else -1.
func pair(old *located, wanted Value) []int {
	identity := func(member Member) string {
		if old.kind == Table {
			return member.Key
		}
		return member.Value.String()
	}
	alike, taken := map[string][]int{}, make([]bool, len(old.children))
	for i, member := range old.value().Members {
		alike[identity(member)] = append(alike[identity(member)], i)
	}
	partners := slices.Repeat([]int{-1}, len(wanted.Members))
	for i, member := range wanted.Members {
		if free := alike[identity(member)]; len(free) > 0 {
			partners[i], taken[free[0]], alike[identity(member)] = free[0], true, free[1:]
		}
	}
	for i, next := 0, 0; i < len(partners) && old.kind == List; i++ {
		if partners[i] < 0 && next < len(taken) && !taken[next] {
			partners[i], taken[next] = next, true
		}
		next = max(next, partners[i]+1)
	}
	return partners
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

// layOut lays members out over several lines, each with the comments above and beside its partner.
func (e *editor) layOut(old *located, gaps []gap, members []string, partners []int) string {
	newLine, last := "\n  ", gaps[len(gaps)-1]
	if at := slices.IndexFunc(gaps[:len(gaps)-1], func(g gap) bool { return g.below != "" }); at >= 0 {
		newLine = gaps[at].below[strings.LastIndexByte(gaps[at].below, '\n'):]
	}
	var text strings.Builder
	text.WriteString(e.text[old.at.start:old.at.start+1] + gaps[0].comment)
	inComment := gaps[0].comment != ""
	for i, member := range members {
		above, comment := newLine, ""
		if partner := partners[i]; partner >= 0 {
			above, comment = gaps[partner].below, gaps[partner+1].comment
		}
		if above == "" && inComment {
			above = newLine
		} else if above == "" && i > 0 {
			above = " "
		}
		text.WriteString(above + member)
		if i < len(members)-1 || last.comma {
			text.WriteByte(',')
		}
		text.WriteString(comment)
		inComment = comment != ""
	}
	if last.below == "" && inComment {
		last.below = "\n"
	}
	return text.String() + last.below + e.text[old.at.end-1:old.at.end]
}
