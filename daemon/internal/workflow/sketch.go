package workflow

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"unicode/utf8"

	"github.com/weft/weft/sdk"
)

// Wiring returns a text's nodes with their titles, types and wires, whatever mistakes it has. It reads and starts nothing.
func Wiring(text string, types []sdk.NodeType) map[string]*Node {
	l, nodes := read("", []byte(text), Options{Types: types}), map[string]*Node{}
	if l.root == nil || l.root.child("nodes") == nil {
		return nodes
	}
	drafts, byID := l.declare(l.root.child("nodes"))
	for _, d := range drafts {
		l.loadWires(d, byID, drafts)
		nodes[d.ID] = d.Node
	}
	return nodes
}

// Remark is a finding, placed for an editor. It counts characters.
type Remark struct {
	Message string   `json:"message"`
	Hint    string   `json:"hint,omitempty"`
	Warning bool     `json:"warning,omitempty"`
	Line    int      `json:"line" doc:"From 1, or 0 if it is about the whole file."`
	Column  int      `json:"column"`
	Width   int      `json:"width" doc:"Of the part of that line."`
	Path    []string `json:"path" nullable:"false" doc:"The keys and positions that lead to the value."`
	From    int      `json:"from" doc:"Where in that value it starts, if that is a text."`
	To      int      `json:"to"`
}

// Remarks returns what [Load] finds.
func Remarks(path, text string, options Options) []Remark {
	l := read(path, []byte(text), options)
	if l.root != nil {
		l.load(l.root)
	}
	return l.place(l.sortedFindings())
}

// LoadSound loads those of a text's nodes that have no mistake, and are fed by none that has. The workflow is nil if
// there are none, or if a mistake lies outside the nodes. Place turns findings about it into remarks.
func LoadSound(path, text string, options Options) (_ *Workflow, place func(Findings) []Remark) {
	unsound := map[string]bool{}
	for {
		l, known := read(path, []byte(text), options), len(unsound)
		if l.root == nil || l.root.child("nodes") == nil {
			return nil, l.place
		}
		leaveOut(l.root.child("nodes"), unsound)
		l.load(l.root)
		w, findings := l.outcome()
		for _, remark := range l.place(findings) {
			if !remark.Warning && len(remark.Path) > 1 && remark.Path[0] == "nodes" {
				unsound[remark.Path[1]] = true
			}
		}
		if w != nil || len(unsound) == known {
			return w, l.place
		}
	}
}

// leaveOut removes some nodes, and all that they feed.
func leaveOut(nodes *item, ids map[string]bool) {
	nodes.entries = slices.DeleteFunc(nodes.entries, func(e entry) bool {
		upstream := map[string]bool{}
		markUpstream(nodes, e.key, upstream)
		for id := range ids {
			if upstream[id] {
				return true
			}
		}
		return false
	})
}

func (l *loader) place(findings Findings) []Remark {
	remarks := []Remark{}
	for _, f := range findings {
		if f.File != "" && f.File != l.source.path {
			f.Message, f.Location = fmt.Sprintf("in %s: %s", f.Location, f.Message), Location{}
		}
		r := Remark{Message: f.Message, Hint: f.Hint, Warning: f.Warning, Line: f.Line, Column: f.Column, Width: utf8.RuneCountInString(f.marked), Path: []string{}}
		if path, value := l.root.holding(f.at); value != nil {
			if r.Path = path; value.kind == textItem && !value.expanded {
				r.From, r.To = l.source.charactersBefore(value, f.at.start), l.source.charactersBefore(value, f.at.end)
			}
		}
		remarks = append(remarks, r)
	}
	return remarks
}

// holding returns the innermost value under t that a part of the file lies in, or whose key it is.
func (t *item) holding(part span) (path []string, _ *item) {
	if t == nil || part.end == 0 {
		return nil, nil
	}
	members := t.entries
	for i, element := range t.items {
		members = append(members, entry{key: strconv.Itoa(i), value: element})
	}
	for _, member := range members {
		at := member.value.at
		if member.at != part && at != part {
			if path, inner := member.value.holding(part); inner != nil {
				return append([]string{member.key}, path...), inner
			}
		}
		if member.at == part || (at.start <= part.start && part.end <= at.end) {
			return []string{member.key}, member.value
		}
	}
	return nil, nil
}

func (s *source) charactersBefore(text *item, at int) int {
	offset := sort.Search(len(text.text), func(offset int) bool { return s.spelling(text, offset) >= at })
	return utf8.RuneCountInString(text.text[:offset])
}
