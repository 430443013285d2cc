package tomledit

import (
	"slices"
	"strings"
)

// table updates a table that headers or dotted keys make. The path has no step for a position in a list.
func (e *editor) table(old *located, path []string, wanted Value) {
	kept, before := map[string]bool{}, old
	reorder := old.key == "" && path != nil && !keepsOrder(old, wanted) // in a row, the order of keys is that of columns
	for _, member := range wanted.Members {
		child := old.byKey[member.Key]
		if kept[member.Key] = child != nil && !reorder && e.update(child, append(slices.Clip(path), member.Key), member.Value); !kept[member.Key] {
			e.insert(old, before, path, member)
		} else if lastLine(child, path) >= 0 {
			before = child
		}
	}
	for _, child := range old.children {
		if !kept[child.key] {
			e.remove(child)
		}
	}
}

// keepsOrder reports whether removing keys and adding others at the end gives the wanted order.
func keepsOrder(old *located, wanted Value) bool {
	stay := slices.DeleteFunc(slices.Clone(old.children), func(child *located) bool { return wanted.index(child.key) < 0 })
	return slices.EqualFunc(stay, wanted.Members[:len(stay)], func(child *located, member Member) bool { return child.key == member.Key })
}

// update reports whether the value can be changed where it stands.
func (e *editor) update(old *located, path []string, wanted Value) bool {
	switch {
	case old.value().equal(wanted):
	case old.whole:
		e.replace(old.at, e.respell(old, wanted))
	case old.kind != wanted.Kind || (len(wanted.Members) == 0 && !hasHeader(old, path)):
		return false
	case old.kind == Table:
		e.table(old, path, wanted)
	case slices.ContainsFunc(wanted.Members, func(m Member) bool { return m.Value.Kind != Table }):
		return false
	default:
		e.tables(old, path, wanted.Members)
	}
	return true
}

func hasHeader(table *located, path []string) bool {
	return table.kind == Table && slices.ContainsFunc(table.statements, func(s statement) bool { return s.header && s.depth == len(path) })
}

// tables updates a list that [[headers]] make.
func (e *editor) tables(list *located, path []string, wanted []Member) {
	old, end := list.children, e.lineEnd(list.statements[len(list.statements)-1].end)
	for len(old) > 0 && len(wanted) > 0 && old[len(old)-1].value().equal(wanted[len(wanted)-1].Value) {
		end = e.extent(old[len(old)-1].statements[0]).start
		old, wanted = old[:len(old)-1], wanted[:len(wanted)-1]
	}
	for i, table := range old {
		if i < len(wanted) {
			e.table(table, path, wanted[i].Value)
		} else {
			e.remove(table)
		}
	}
	for _, member := range wanted[min(len(old), len(wanted)):] {
		e.replace(span{end, end}, section(path, member.Value, 2))
	}
}

func (e *editor) remove(old *located) {
	for i, s := range old.statements {
		at := e.extent(s)
		// Comments between the lines of a section go with it.
		if first := old.statements[0]; i > 0 && first.header && !s.header {
			at.start = e.lineEnd(old.statements[i-1].end)
		}
		e.replace(at, "")
	}
}

// extent returns a statement's lines. A header takes the comments directly above it, and the empty line above those.
func (e *editor) extent(s statement) span {
	at := span{e.lineStart(s.start), e.lineEnd(s.end)}
	for above := at.start; s.header && above > 0; {
		line := e.text[e.lineStart(above-1):above]
		above -= len(line)
		if strings.TrimSpace(line) == "" {
			return span{above, at.end}
		} else if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			break
		}
	}
	return at
}

func (e *editor) lineStart(at int) int { return strings.LastIndexByte(e.text[:at], '\n') + 1 }
func (e *editor) lineEnd(at int) int   { return at + strings.IndexByte(e.text[at:], '\n') + 1 }

// lastLine returns the position of the last statement after which a key of the table at path can be written, or -1.
func lastLine(under *located, path []string) int {
	for i, s := range slices.Backward(under.statements) {
		if s.depth <= len(path) {
			return i
		}
	}
	return -1
}

// insert adds a key after the last line of before, which is the table or in it. A table at the top, or a node, gets a section.
func (e *editor) insert(table, before *located, path []string, member Member) {
	full, last := append(slices.Clip(path), member.Key), lastLine(before, path)
	add := func(at int, text string) { e.replace(span{at, at}, text) }
	switch wantsSection := member.Value.Kind == Table && (path == nil || slices.Equal(path, []string{"nodes"})); {
	case wantsSection && path == nil && member.Key != "nodes":
		add(e.firstSection(table), section(full, member.Value, 1))
	case wantsSection:
		add(len(e.text), section(full, member.Value, 1))
	case last >= 0:
		s := before.statements[last]
		add(e.lineEnd(s.end), dotted(full[s.depth:]...)+" = "+member.Value.String()+"\n")
	case path == nil:
		add(e.firstSection(table), Value{}.spell(member)+"\n")
	default:
		// Only the headers of tables under it make it, so it needs one of its own.
		at := e.lineEnd(table.statements[len(table.statements)-1].end)
		header := section(path, Value{}, 1)
		opened := slices.IndexFunc(e.splices, func(s splice) bool { return s.start == at && strings.HasPrefix(s.text, header) })
		if opened < 0 {
			opened = len(e.splices)
			add(at, header)
		}
		e.splices[opened].text += Value{}.spell(member) + "\n"
	}
}

func (e *editor) firstSection(root *located) int {
	if at := slices.IndexFunc(root.statements, func(s statement) bool { return s.header }); at >= 0 {
		return e.extent(root.statements[at]).start
	}
	return len(e.text)
}
