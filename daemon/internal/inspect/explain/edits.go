package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/excerpt"
)

// Alteration is a statement, a setting or a parameter that differs between two versions of a workflow.
type Alteration struct {
	Node string `json:"node"`
	At   string `json:"at" doc:"The file and the line, of the earlier version if only that has it."`
	Text string `json:"text"`

	parts [2]*part // nil in a version that lacks it
}

// part is one statement or setting of a node.
type part struct {
	name      string // a setting's, or what a statement does and to which columns
	text      string // empty for a plugin's setting, which may hold a password
	digest    string
	line      int
	operation int // or wiring
	start     int // of a statement; -1 for a setting
	writes    []string
	onlyCells bool // it changes no row but in those columns
	params    []string
}

const wiring = -1

func (p *part) isSame(other *part) bool {
	return p.name == other.name && p.text == other.text && (p.digest == other.digest || p.digest == "" || other.digest == "")
}

// editsBetween lists those of each node, in the later version's order.
func editsBetween(runs [2]*Run) (edits []Alteration) {
	var seen []string
	for _, node := range slices.Concat(runs[1].recording.Nodes, runs[0].recording.Nodes) {
		if slices.Contains(seen, node.ID) {
			continue
		}
		seen = append(seen, node.ID)
		for _, parts := range align(runs[0].partsOf(node.ID), runs[1].partsOf(node.ID)) {
			if text := describeEdit(runs, parts); text != "" {
				side := 1 - oneIf(parts[1] == nil)
				file := runs[side].fileOf(runs[side].nodes[node.ID])
				edits = append(edits, Alteration{node.ID, fmt.Sprintf("%s:%d", file, parts[side].line), text, parts})
			}
		}
	}
	return edits
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// align pairs the parts that are the same, and then those of one name. Statements count as the same only in their order.
func align(before, after []*part) (pairs [][2]*part) {
	before, pairs = slices.Clone(before), make([][2]*part, len(after))
	latest := 0
	for i, p := range after {
		from := latest * oneIf(p.start >= 0)
		if at := slices.IndexFunc(before[from:], func(old *part) bool { return old != nil && old.isSame(p) }); at >= 0 {
			pairs[i][0], before[from+at] = before[from+at], nil
			latest = max(latest, (from+at)*oneIf(p.start >= 0))
		}
		pairs[i][1] = p
	}
	for i, p := range after {
		if at := slices.IndexFunc(before, func(old *part) bool {
			return old != nil && old.name == p.name && old.text+old.digest != p.text+p.digest
		}); at >= 0 && pairs[i][0] == nil {
			pairs[i][0], before[at] = before[at], nil
		}
	}
	for _, old := range before {
		if old != nil {
			pairs = append(pairs, [2]*part{old, nil})
		}
	}
	return pairs
}

// describeEdit is empty if there is none.
func describeEdit(runs [2]*Run, parts [2]*part) string {
	const longest = 160
	show := func(p *part) string {
		text := excerpt.Cut(p.text, longest)
		if p.start < 0 {
			return strings.TrimSuffix(p.name+" = "+text, " = ")
		}
		return text
	}
	switch before, after := parts[0], parts[1]; {
	case before == nil:
		return "added " + show(after)
	case after == nil:
		return "removed " + show(before)
	case before.text != after.text && before.text != "":
		return show(before) + " became " + excerpt.Cut(after.text, longest)
	case !before.isSame(after) && after.name == "file":
		return "edited the setting file, or the file that it names"
	case !before.isSame(after):
		return "edited the setting " + after.name
	}
	var changes []string
	for _, name := range parts[1].params {
		old, _ := runs[0].scope.Info.Params.Get(name)
		if now, _ := runs[1].scope.Info.Params.Get(name); !isSame(old, now) {
			changes = append(changes, fmt.Sprintf("the parameter %s went from %s to %s", name, lineage.Show(old), lineage.Show(now)))
		}
	}
	return strings.Join(changes, ", and ")
}

func (r *Run) partsOf(id string) (parts []*part) {
	node := r.nodes[id]
	if node == nil {
		return nil
	}
	var wires []string
	for _, wire := range node.Wires {
		wires = append(wires, strings.TrimSuffix(wire.From+"."+wire.Port, ".out"))
	}
	if wires != nil {
		parts = []*part{{name: "from", text: strings.Join(slices.Compact(wires), ", "), line: node.Operations[0].Line, operation: wiring, start: -1}}
	}
	for at, op := range node.Operations {
		var settings map[string]json.RawMessage
		_ = json.Unmarshal(op.Settings, &settings) // a plugin has none
		own := r.statementsOf(op, settings[ops.MergeSlot.Setting])
		if own == nil {
			own = settingsOf(op, settings)
		}
		for _, p := range own {
			p.operation = at
		}
		parts = append(parts, own...)
	}
	return parts
}

func settingsOf(op *record.Operation, settings map[string]json.RawMessage) []*part {
	parts, written := []*part{{name: "type", text: op.Type, line: op.Line, start: -1}}, op.Written
	if written == nil {
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			written = append(written, workflow.Written{Name: name, Line: op.Line})
		}
	}
	for _, setting := range written {
		parts = append(parts, &part{name: setting.Name, text: string(settings[setting.Name]), digest: setting.Digest, line: setting.Line, start: -1, params: setting.Params})
	}
	return parts
}

func (r *Run) statementsOf(op *record.Operation, setting json.RawMessage) (parts []*part) {
	var source string
	if json.Unmarshal(setting, &source) != nil {
		return nil
	}
	statements, _ := syntax.Statements(source)
	for _, n := range statements {
		p := &part{line: op.Lines[strings.Count(source[:n.Start], "\n")], start: n.Start, onlyCells: formula.WritesCells(n) || n.Calls("window")}
		p.text = strings.Join(strings.Fields(source[n.Start:n.End]), " ")
		r.note(p, n)
		p.name, parts = fmt.Sprint(syntax.Fold(n.Name), p.writes[:len(p.writes)*oneIf(formula.WritesCells(n))]), append(parts, p)
	}
	return parts
}

// note finds the columns that a statement writes, and the parameters that it reads.
func (r *Run) note(p *part, n *syntax.Node) {
	switch {
	case n.Kind == syntax.Named:
		p.writes = append(p.writes, n.Name)
	case n.Calls("setProp"), n.Calls("renameProp"):
		p.writes = append(p.writes, formula.ConstantOf(n.Args[oneIf(n.Calls("renameProp"))], r.scope.Info).String())
	case n.Calls("param"):
		p.params = append(p.params, n.Args[0].Value.Text())
	}
	for _, arg := range n.Args {
		r.note(p, arg)
	}
}

// blame finds the edits behind a table's differences.
type blame struct {
	edits  []Alteration
	stages [2]*lineage.Stage
}

func (e Alteration) isAt(side int, s *lineage.Stage) bool {
	p := e.parts[side]
	if p == nil || s.Wire != nil || p.operation == wiring {
		return p != nil && s.Wire != nil && p.operation == wiring && s.Wire.To == e.Node
	}
	return s.Node == e.Node && s.Operation == p.operation && (p.start < 0 || (s.Start <= p.start && p.start < s.End))
}

// suspicion says how likely an edit is to be behind a difference.
type suspicion uint8

const (
	unrelated suspicion = iota
	upstreamOnly
	likely
)

// ofRows returns the edits that may have changed which rows there are.
func (b blame) ofRows() []Alteration {
	found := make([]suspicion, len(b.edits))
	for side, s := range b.stages {
		b.suspectRows(found, side, s)
	}
	return b.likeliest(found)
}

func (b blame) suspectRows(found []suspicion, side int, last *lineage.Stage) {
	for _, s := range upstream(last) {
		for i, e := range b.edits {
			if e.isAt(side, s) {
				found[i] = max(found[i], likely-suspicion(oneIf(e.parts[side].onlyCells)))
			}
		}
	}
}

// ofColumn takes its place in each version, or -1.
func (b blame) ofColumn(places [2]int) []Alteration {
	found := make([]suspicion, len(b.edits))
	for side, at := range places {
		seen := map[lineage.Column]bool{}
		for queue := []lineage.Column{{Stage: b.stages[side], Index: at}}; at >= 0 && len(queue) > 0; queue = queue[1:] {
			if c := queue[0]; !seen[c] {
				seen[c], queue = true, append(queue, b.suspectCells(found, side, c)...)
			}
		}
	}
	if !slices.Contains(found, likely) {
		return b.ofRows()
	}
	return b.likeliest(found)
}

// suspectCells returns the columns that one is made from.
func (b blame) suspectCells(found []suspicion, side int, c lineage.Column) []lineage.Column {
	s, inputs := c.Stage, c.Inputs()
	isHandedOn := len(inputs) == 1 && len(s.Links) > 0 && inputs[0] == lineage.Column{Stage: s.Links[0].From, Index: s.Links[0].Columns[c.Index]}
	for i, e := range b.edits {
		if p := e.parts[side]; e.isAt(side, s) && ((p.start < 0 && (!isHandedOn || s.Wire != nil)) || slices.Contains(p.writes, s.Schema()[c.Index].Name)) {
			found[i] = likely
		}
	}
	if (s.Mixes && !isHandedOn) || slices.ContainsFunc(s.Links, func(l lineage.Link) bool { return l.Groups != nil }) {
		b.suspectRows(found, side, s)
	}
	for _, input := range inputs {
		// It is looked up in another table, so it depends on which rows that has.
		if !s.IsSource && !slices.ContainsFunc(s.Links, func(l lineage.Link) bool { return l.From == input.Stage }) && input != c {
			b.suspectRows(found, side, input.Stage)
		}
	}
	return inputs
}

func (b blame) likeliest(found []suspicion) (edits []Alteration) {
	most := cmp.Or(slices.Max(append(found, unrelated)), likely)
	for i, e := range b.edits {
		if found[i] == most {
			edits = append(edits, e)
		}
	}
	return edits
}
