package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// FirstHandle is the handle of a node's first wire, unless that names another.
const FirstHandle = "input"

func wireTexts(node *item) []*item {
	from := node.child("from")
	if from == nil {
		return nil
	} else if from.kind == listItem {
		return from.items
	}
	return []*item{from}
}

func markUpstream(nodes *item, id string, marked map[string]bool) {
	if node := nodes.byKey[id]; node != nil && !marked[id] {
		marked[id] = true
		for _, text := range wireTexts(node) {
			wire, _ := splitWire(text.text)
			markUpstream(nodes, wire.From, marked)
		}
	}
}

func (l *loader) loadWires(d *draft, byID map[string]*draft, all []*draft) {
	for _, text := range wireTexts(d.table) {
		if l.is(text, textItem, "a wire") {
			d.Wires = append(d.Wires, l.parseWire(text, byID, all))
		}
	}
	if d.Spec.Role == sdk.Combiner {
		l.landOnInputs(d)
	}
	unnamedGate := len(d.Wires) > 0 && len(d.DataWires()) == 0 && d.Wires[0].Handle == ""
	l.assignHandles(d, byID)
	switch data := d.DataWires(); {
	case d.Spec.Role == sdk.Combiner:
	case len(data) == 0:
		for i := range d.Wires {
			d.RowWires = append(d.RowWires, i)
		}
	case len(data) == 1, d.Spec.FirstWireIsRows && d.table.child("merge") == nil:
		d.RowWires = data[:1]
	}
	l.rejectRepeatedPorts(d)
	// With no data wire, the first control wire is input. It also answers to its node's title, as it would beside one.
	if unnamedGate && d.Spec.Role != sdk.Combiner {
		alias := d.Wires[0]
		alias.Alias = true
		if alias.Handle = titleOf(alias, byID); !slices.ContainsFunc(d.Wires, func(other Wire) bool { return other.Handle == alias.Handle }) {
			d.Wires = append(d.Wires, alias)
		}
	}
}

// rejectRepeatedPorts finds a port whose rows a node would stack on themselves.
func (l *loader) rejectRepeatedPorts(d *draft) {
	data := d.DataWires()
	if len(data) > 0 && !d.LeavesSkippedOut() {
		return
	}
	stacked := map[[2]string]bool{}
	for _, wire := range d.Wires {
		if len(data) > 0 && wire.IsControl() {
			continue
		}
		port := [2]string{wire.From, wire.Port}
		if stacked[port] {
			l.reject(wire.at, "remove this wire; to have the rows twice, lead it through an operation node",
				"%s has two wires from %s.%s, so it would have each of those rows twice", d.owner, wire.From, wire.Port)
		}
		stacked[port] = true
	}
}

// splitWire reads NODE[.PORT][ as HANDLE].
func splitWire(text string) (_ Wire, named bool) {
	origin, handle, named := strings.Cut(text+" ", " as ")
	from, port, hasPort := strings.Cut(strings.TrimSpace(origin), ".")
	if !hasPort {
		port = sdk.Out
	}
	return Wire{From: from, Port: port, Handle: strings.TrimSpace(handle)}, named
}

func (l *loader) parseWire(text *item, byID map[string]*draft, all []*draft) Wire {
	wire, named := splitWire(text.text)
	wire.at = text.at
	from, port := wire.From, wire.Port
	part := func(offset int, word string) span {
		return l.source.within(text, sdk.Place{Offset: strings.Index(text.text, from) + offset, Length: len(word)})
	}
	if named && wire.Handle == "" {
		l.reject(text.at, "", `a handle must follow "as"`)
	}
	upstream := byID[from]
	if upstream == nil {
		ids := make([]string, len(all))
		for i, d := range all {
			ids[i] = d.ID
		}
		l.reject(part(0, from), suggest.Hint(from, "the nodes", ids), "there is no node %q", from)
	} else if ports := append(upstream.DataPorts(), ErrorPort, NotifyPort); upstream.typ != nil && !slices.Contains(ports, port) {
		l.reject(part(len(from)+1, port), suggest.Hint(port, "its ports", ports), "%s has no port %q", upstream.owner, port)
	}
	return wire
}

// landOnInputs gives a combiner's data wires to its input ports.
func (l *loader) landOnInputs(d *draft) {
	inputs, data := d.Spec.Inputs, d.DataWires()
	at := d.table.at
	if from := d.table.child("from"); from != nil {
		at = from.at
	}
	if len(inputs) <= 1 {
		if len(d.Wires) == 0 {
			l.reject(at, `list them in from, such as from = ["north", "south"]`, "%s needs at least one wire", d.owner)
		}
		for _, i := range data {
			if slices.Contains(inputs, d.Wires[i].Handle) {
				d.Wires[i].Handle = "" // all of them land there, so it tells none apart
			}
		}
		return
	}
	if len(data) != len(inputs) {
		l.reject(at, "its input ports are "+suggest.List(inputs), "%s needs exactly %d data wires, but has %d", d.owner, len(inputs), len(data))
	}
	free := slices.DeleteFunc(slices.Clone(inputs), func(input string) bool {
		return slices.ContainsFunc(data, func(i int) bool { return d.Wires[i].Handle == input })
	})
	for _, i := range data {
		switch wire := &d.Wires[i]; {
		case wire.Handle == "" && len(free) > 0:
			wire.Handle, free = free[0], free[1:]
		case wire.Handle != "" && !slices.Contains(inputs, wire.Handle):
			l.reject(wire.at, suggest.Hint(wire.Handle, "its input ports", inputs), "%s has no input port %q", d.owner, wire.Handle)
		}
	}
}

func (l *loader) assignHandles(d *draft, byID map[string]*draft) {
	if len(d.Wires) == 0 {
		return
	}
	if first := &d.Wires[append(d.DataWires(), 0)[0]]; first.Handle == "" {
		first.Handle = FirstHandle
	}
	taken := map[string]bool{}
	for _, wire := range d.Wires {
		if taken[wire.Handle] {
			l.reject(wire.at, fmt.Sprintf(`give one of them another, such as "%s as other"`, wire.From),
				"%s has two wires on the handle %q", d.owner, wire.Handle)
		}
		taken[wire.Handle] = wire.Handle != ""
	}
	for i := range d.Wires {
		wire := &d.Wires[i]
		if wire.Handle != "" {
			continue
		}
		title := titleOf(*wire, byID)
		wire.Handle = title
		for n := 2; taken[wire.Handle]; n++ {
			wire.Handle = title + "-" + strconv.Itoa(n)
		}
		taken[wire.Handle] = true
	}
}

func titleOf(wire Wire, byID map[string]*draft) string {
	if upstream := byID[wire.From]; upstream != nil && upstream.Title != "" {
		return upstream.Title
	}
	return wire.From
}

// order puts each node after those that feed it, and reports every cycle.
func (l *loader) order(drafts []*draft, byID map[string]*draft) []*Node {
	var ordered []*Node
	var path []string
	done, onPath, reported := map[string]bool{}, map[string]bool{}, map[span]bool{}
	var visit func(d *draft)
	visit = func(d *draft) {
		path, onPath[d.ID] = append(path, d.ID), true
		for _, wire := range d.Wires {
			if onPath[wire.From] && !reported[wire.at] {
				reported[wire.at] = true
				cycle := append(slices.Clone(path[slices.Index(path, wire.From):]), wire.From)
				slices.Reverse(cycle)
				l.reject(wire.at, "remove one of its wires", "the wires form a cycle: %s", strings.Join(cycle, " → "))
			} else if byID[wire.From] != nil && !done[wire.From] && !onPath[wire.From] {
				visit(byID[wire.From])
			}
		}
		path, onPath[d.ID], done[d.ID] = path[:len(path)-1], false, true
		ordered = append(ordered, d.Node)
	}
	for _, d := range drafts {
		if !done[d.ID] {
			visit(d)
		}
	}
	return ordered
}
