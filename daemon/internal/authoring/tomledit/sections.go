package tomledit

import (
	"slices"
	"strings"
)

// table updates a table that headers or dotted keys make. The path has no step for a position in a list.
func (e *editor) table(old *located, path []string, wanted Value) {
	p, after, latest := pair(old, wanted), lastLine(old, path), -1
	isRow := old.key == "" && path != nil // the order of its keys is that of columns
	if isRow {
		after = &old.statements[0]
	}
	for i, member := range wanted.Members {
		if p.partners[i] < 0 {
			e.insert(old, after, path, member)
			continue
		}
		child, own := old.children[p.partners[i]], e
		moves := isRow && child.whole && p.partners[i] < latest
		if moves {
			own = &editor{text: e.text}
		}
		if !own.update(child, append(slices.Clip(path), member.Key), member.Value) {
			p.taken[p.partners[i]] = false
			e.insert(old, after, path, member)
			continue
		}
		own.rename(child, member.Key)
		if line := lastLine(child, path); moves {
			e.replace(line.lines, "")
			e.add(after.lines.end, own.render(line.lines))
		} else if line != nil {
			after, latest = line, p.partners[i]
		}
	}
	for i, child := range old.children {
		if !p.taken[i] {
			e.removeKey(child)
		}
	}
}

// update reports whether the value can be changed where it stands.
func (e *editor) update(old *located, path []string, wanted Value) bool {
	switch {
	case old.whole:
		e.replace(old.at, e.respell(old, wanted))
	case old.kind != wanted.Kind || (len(wanted.Members) == 0 && !hasHeader(old, path)):
		return false
	case old.kind == Table:
		e.table(old, path, wanted)
	case slices.ContainsFunc(wanted.Members, func(m Member) bool { return m.Value.Kind != Table }):
		return false
	default:
		e.tables(old, path, wanted)
	}
	return true
}

func hasHeader(table *located, path []string) bool {
	return table.kind == Table && slices.ContainsFunc(table.statements, func(s statement) bool { return s.header && s.depth == len(path) })
}

// tables updates a list that [[headers]] make. An item that is moved or removed takes the comments directly above it along.
func (e *editor) tables(list *located, path []string, wanted Value) {
	p, latest := pair(list, wanted), -1
	end := e.extents(list)[0].start
	for i, member := range wanted.Members {
		switch partner := p.partners[i]; {
		case partner < 0:
			e.addSection(end, section(path, member.Value, 2))
		case partner > latest:
			item := list.children[partner]
			e.table(item, path, member.Value)
			latest, end = partner, item.statements[len(item.statements)-1].lines.end
		default:
			item, own := list.children[partner], &editor{text: e.text}
			own.table(item, path, member.Value)
			for _, extent := range e.extents(item) {
				e.addSection(end, own.render(extent))
			}
			p.taken[partner] = false
		}
	}
	for i, item := range list.children {
		if !p.taken[i] {
			e.remove(e.extents(item))
		}
	}
}

// extents returns the lines of a value's statements. The comments between the lines of a section go with it.
func (e *editor) extents(old *located) (spans []span) {
	for i, s := range old.statements {
		switch {
		case s.header:
			spans = append(spans, e.withEmptyLine(s.lines))
		case i > 0 && slices.ContainsFunc(old.statements[:i], func(s statement) bool { return s.header }):
			spans[len(spans)-1].end = s.lines.end
		default:
			spans = append(spans, s.lines)
		}
	}
	return spans
}

// withEmptyLine adds the one above, unless it sets a comment apart.
func (e *editor) withEmptyLine(lines span) span {
	if lines.start == 0 {
		return lines
	}
	above := lineStart(e.text, lines.start-1)
	if strings.TrimSpace(e.text[above:lines.start]) != "" ||
		(above > 0 && strings.HasPrefix(strings.TrimSpace(e.text[lineStart(e.text, above-1):above]), "#")) {
		return lines
	}
	return span{above, lines.end}
}

func (e *editor) remove(spans []span) {
	for _, at := range spans {
		e.replace(at, "")
	}
}

// removeKey leaves the comments above the key, which may be a banner over those that follow too. An empty line keeps
// them from being taken for the next key's own.
func (e *editor) removeKey(old *located) {
	spans, first := e.extents(old), old.statements[0]
	if own := lineStart(e.text, first.start); first.lines.start < own && (old.whole || old.kind != List) {
		spans[0].start = own
		if next := spans[0].end; strings.TrimSpace(e.text[next:lineEnd(e.text, next)]) != "" {
			e.replace(spans[0], "\n")
			spans = spans[1:]
		}
	}
	e.remove(spans)
}

// lastLine returns the last statement after which a key of the table at path can be written, or nil.
func lastLine(under *located, path []string) *statement {
	for i, s := range slices.Backward(under.statements) {
		if s.depth <= len(path) {
			return &under.statements[i]
		}
	}
	return nil
}

// insert adds a key to a table, after one of its lines if it has any. A table at the top, or a node, gets a section.
func (e *editor) insert(table *located, after *statement, path []string, member Member) {
	full := append(slices.Clip(path), member.Key)
	switch wantsSection := member.Value.Kind == Table && (path == nil || slices.Equal(path, []string{"nodes"})); {
	case wantsSection && path == nil && member.Key != "nodes":
		e.addSection(e.firstSection(table), section(full, member.Value, 1))
	case wantsSection:
		e.addSection(len(e.text), section(full, member.Value, 1))
	case after != nil:
		e.add(after.lines.end, dotted(full[after.depth:]...)+" = "+member.Value.String()+"\n")
	case path == nil:
		e.add(e.firstSection(table), Value{}.spell(member)+"\n")
	default:
		// Only the headers of tables under it make it, so it needs one of its own.
		at := table.statements[len(table.statements)-1].lines.end
		header := section(path, Value{}, 1)
		opened := slices.IndexFunc(e.splices, func(s splice) bool { return s.start == at && strings.HasPrefix(s.text, header) })
		if opened < 0 {
			opened = len(e.splices)
			e.addSection(at, header)
		}
		e.splices[opened].text += Value{}.spell(member) + "\n"
	}
}

func (e *editor) firstSection(root *located) int {
	if at := slices.IndexFunc(root.statements, func(s statement) bool { return s.header }); at >= 0 {
		return e.withEmptyLine(root.statements[at].lines).start
	}
	return len(e.text)
}
