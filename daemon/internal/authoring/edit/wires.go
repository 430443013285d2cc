package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

// keyedByNode returns the settings of a node whose keys are the ids of the nodes that are wired in.
func (e *editor) keyedByNode(id string) (names []string) {
	for _, s := range e.nodes[id].Spec.Settings {
		if s.Names == setting.Node {
			names = append(names, s.Name)
		}
	}
	return names
}

// wire has the handle that it is to have, and its entry in from.
type wire struct {
	workflow.Wire
	text string
	was  int // as in [tomledit.Member]
}

func (w *wire) isNamed() bool { return strings.Contains(w.text, " as ") }

func (w *wire) respell(named bool) {
	if w.text = w.From; w.Port != sdk.Out {
		w.text += "." + w.Port
	}
	if named {
		w.text += " as " + w.Handle
	}
}

func (e *editor) readWires(id string) {
	from, _ := e.document.Get("nodes", id, "from")
	if from.Kind == tomledit.Text {
		from.Members = []tomledit.Member{{Value: from, Was: 1}}
	}
	wires := []wire{}
	for i, entry := range from.Members {
		if from.Kind == tomledit.Table || entry.Value.Kind != tomledit.Text {
			return
		}
		wires = append(wires, wire{e.nodes[id].Wires[i], entry.Value.Text, entry.Was})
	}
	e.wires[id] = wires
}

func (e *editor) addWire(id, from, input string) error {
	source, port, _ := strings.Cut(from, ".")
	if e.nodes[source] == nil {
		return fmt.Errorf("there is no node %q", source)
	}
	if e.feeds(id, source, map[string]bool{}) {
		return fmt.Errorf("a wire from %q to %q would make a cycle", source, id)
	}
	added := wire{Wire: workflow.Wire{From: source, Port: cmp.Or(port, sdk.Out)}}
	added.respell(false)
	hasData := slices.ContainsFunc(e.wires[id], func(w wire) bool { return !w.IsControl() })
	switch inputs := e.nodes[id].Spec.Inputs; {
	case len(inputs) > 1 && !added.IsControl():
		return e.landOn(id, added, input)
	case len(inputs) <= 1 && len(e.wires[id]) == 0:
		added.Handle = workflow.FirstHandle
	case len(inputs) <= 1 && !hasData && !added.IsControl():
		// The first data wire takes the handle from a control wire, and what named that one must follow it.
		if at := e.holder(id, workflow.FirstHandle); at >= 0 {
			e.rehandle(id, at, e.freeHandle(id, e.wires[id][at].From))
		}
		added.Handle = workflow.FirstHandle
	default:
		added.Handle = e.freeHandle(id, source)
	}
	e.wires[id] = append(e.wires[id], added)
	return nil
}

// landOn gives a wire a port that takes only one, in place of the wire that has it.
func (e *editor) landOn(id string, added wire, input string) error {
	inputs := e.nodes[id].Spec.Inputs
	if free := slices.IndexFunc(inputs, func(input string) bool { return e.holder(id, input) < 0 }); input == "" && free >= 0 {
		input = inputs[free]
	}
	if added.Handle = input; !slices.Contains(inputs, input) {
		return fmt.Errorf("say which port of node %q the wire lands on: %s", id, strings.Join(inputs, " or "))
	}
	if at := e.holder(id, input); at >= 0 {
		added.was = e.wires[id][at].was
		e.wires[id][at] = added
	} else {
		e.wires[id] = append(e.wires[id], added)
	}
	return nil
}

func (e *editor) feeds(upstream, id string, seen map[string]bool) bool {
	if id == upstream || seen[id] {
		return id == upstream
	}
	seen[id] = true
	return slices.ContainsFunc(e.wires[id], func(w wire) bool { return e.feeds(upstream, w.From, seen) })
}

func (e *editor) holder(id, handle string) int {
	return slices.IndexFunc(e.wires[id], func(w wire) bool { return w.Handle == handle })
}

func (e *editor) freeHandle(id, source string) string {
	title := source
	if node := e.nodes[source]; node != nil {
		title = cmp.Or(node.Title, source)
	}
	handle := title
	for n := 2; e.holder(id, handle) >= 0; n++ {
		handle = title + "-" + strconv.Itoa(n)
	}
	return handle
}

func (e *editor) removeWire(id string, position int) {
	source := e.wires[id][position].From
	e.wires[id] = slices.Delete(e.wires[id], position, position+1)
	for _, name := range e.keyedByNode(id) {
		if !slices.ContainsFunc(e.wires[id], func(w wire) bool { return w.From == source }) {
			e.document = e.document.Without("nodes", id, name, source)
		}
	}
}

func (e *editor) renameHandle(id string, position int, handle string) error {
	old, inputs := e.wires[id][position].Handle, e.nodes[id].Spec.Inputs
	switch handle = strings.TrimSpace(handle); {
	case handle == old:
		return nil
	case handle == "":
		return errors.New("a handle cannot be empty")
	case slices.Contains(inputs, old) || slices.Contains(inputs, handle):
		return fmt.Errorf("the ports of a %s have fixed names: %s", e.nodes[id].Spec.Type, strings.Join(inputs, ", "))
	case e.holder(id, handle) >= 0:
		return fmt.Errorf("node %q has a wire on the handle %q already", id, handle)
	}
	e.rehandle(id, position, handle)
	return nil
}

func (e *editor) rehandle(id string, position int, handle string) {
	renamed := &e.wires[id][position]
	e.renameMentions(id, renamed.Handle, handle)
	renamed.Handle = handle
	renamed.respell(false)
}

// write names, with "as", each wire that would otherwise get another handle than it is to have. Naming one can change
// what the next gets, so it goes on until none is left.
func (e *editor) write() (err error) {
	for {
		for id, wires := range e.wires {
			e.writeWires(id, wires)
		}
		if e.text, e.document, err = tomledit.Update(e.text, e.document); err != nil {
			return err
		}
		now, settled := workflow.Wiring(e.text, e.types), true
		for id, wires := range e.wires {
			if now[id] == nil {
				continue
			}
			for i := range wires {
				if w := &wires[i]; now[id].Wires[i].Handle != w.Handle && !w.isNamed() {
					w.respell(true)
					settled = false
				}
			}
			if settled && e.followAlias(id, now[id]) {
				settled = false
			}
		}
		if settled {
			e.nodes = now
			return nil
		}
	}
}

func (e *editor) writeWires(id string, wires []wire) {
	old, had := e.document.Get("nodes", id, "from")
	from := old
	from.Kind, from.Text, from.Members = tomledit.List, "", nil
	for i, w := range wires {
		from.Members = append(from.Members, tomledit.Member{Value: tomledit.TextValue(w.text), Was: w.was})
		wires[i].was = i + 1
	}
	node, _ := e.document.Get("nodes", id)
	switch {
	case len(wires) == 0 && slices.ContainsFunc(node.Members, func(m tomledit.Member) bool { return m.Key == "from" && m.HasComment }):
		// It stays, empty, so that its comment is there for the next wire.
	case len(wires) == 0 && (old.Kind == tomledit.Text || len(old.Members) > 0):
		e.document = e.document.Without("nodes", id, "from")
		return
	case len(wires) == 0:
		return
	case len(wires) == 1 && (!had || old.Kind == tomledit.Text):
		from = from.Members[0].Value
	}
	e.put([]string{"nodes", id, "from"}, from)
}

// followAlias covers a lone control wire, which also answers to its node's title. Once it no longer does, what used
// that name gets the wire's handle. It reports whether that is so.
func (e *editor) followAlias(id string, now *workflow.Node) bool {
	before := e.nodes[id].Wires
	if len(before) == 0 || !before[len(before)-1].Alias {
		return false
	}
	alias := before[len(before)-1]
	e.nodes[id].Wires = before[:len(before)-1]
	at := slices.IndexFunc(e.wires[id], func(w wire) bool {
		return w.Port == alias.Port && (w.From == alias.From || w.Handle == before[0].Handle)
	})
	if at < 0 || slices.ContainsFunc(now.Wires, func(w workflow.Wire) bool { return w.Handle == alias.Handle }) {
		return false
	}
	e.renameMentions(id, alias.Handle, e.wires[id][at].Handle)
	return true
}
