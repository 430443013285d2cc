// Package edit changes a workflow's text the way an editor means it: a wire keeps its handle whatever happens around it,
// and what names a handle or a node follows when that is renamed.
package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/authoring/form"
	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// Edit is one change. Its op says which other fields it has.
type Edit struct {
	Op    string          `json:"op" enum:"set,delete,insert,move,renameKey,setForm,removeNode,renameNode,addWire,removeWire,moveWire,renameHandle"`
	Path  []string        `json:"path,omitempty" doc:"For the first six: keys and positions, from the top of the file."`
	Value *tomledit.Value `json:"value,omitempty" doc:"For set and insert."`
	Form  *form.Form      `json:"form,omitempty" doc:"For setForm, which sets the path to this form's statement."`
	Node  string          `json:"node,omitempty" doc:"For the others: the node, or the one that the wire leads into."`
	Wire  int             `json:"wire,omitempty" minimum:"0" doc:"The wire's position in from, counted from 0."`
	To    int             `json:"to,omitempty" minimum:"0" doc:"The new position: for insert, in the list at the path; for move, of the item at the path; for moveWire, of the wire."`
	Name  string          `json:"name,omitempty" doc:"The new key, id or handle. For addWire, the port of a node such as a join."`
	From  string          `json:"from,omitempty" doc:"For addWire: NODE or NODE.PORT."`
}

func (e Edit) isOfPath() bool {
	return slices.Contains([]string{"set", "delete", "insert", "move", "renameKey", "setForm"}, e.Op)
}

// Leftover is a setting that may still name a handle that was renamed.
type Leftover struct {
	Path   []string `json:"path" nullable:"false"`
	Reason string   `json:"reason"`
}

// Draft is a text after its edits, with what was read of it on the way.
type Draft struct {
	Text      string
	Document  *tomledit.Value           // nil unless the text is TOML
	Nodes     map[string]*workflow.Node // as [workflow.Wiring] has them
	Leftovers []Leftover
}

// Forms returns, by id, the form of each node whose own formula has one.
func (d Draft) Forms() map[string]form.Form {
	forms := map[string]form.Form{}
	for id, node := range d.Nodes {
		for _, s := range node.Spec.Settings {
			if s.Code != "formula" || !s.Required {
				continue
			}
			formula, _ := d.Document.Get("nodes", id, s.Name)
			if read, fits := form.Read(formula.Text); fits {
				forms[id] = read
			}
		}
	}
	return forms
}

type editor struct {
	types     []sdk.NodeType
	text      string
	document  tomledit.Value
	nodes     map[string]*workflow.Node // as the text wires them
	wires     map[string][]wire         // as they are to be
	leftovers []Leftover
}

// Apply makes all of the edits or none. The workflow may have mistakes, before and after, but only TOML can be edited.
func Apply(text string, types []sdk.NodeType, edits []Edit) (Draft, error) {
	document, err := tomledit.Parse(text)
	if err != nil && len(edits) == 0 {
		return Draft{Text: text}, nil
	} else if err != nil {
		return Draft{}, err
	}
	e := &editor{types: types, text: text, document: document, nodes: workflow.Wiring(text, types)}
	for len(edits) > 0 {
		// Values that are changed in a row are written in one pass, as laying out a large graph sets hundreds.
		count := slices.IndexFunc(edits, func(edit Edit) bool { return !edit.isOfPath() })
		if count < 0 {
			count = len(edits)
		}
		if err := e.apply(edits[:max(count, 1)]); err != nil {
			return Draft{}, err
		}
		edits = edits[max(count, 1):]
	}
	return Draft{e.text, &e.document, e.nodes, e.leftovers}, nil
}

func (e *editor) apply(edits []Edit) error {
	e.wires = map[string][]wire{}
	for id := range e.nodes {
		e.readWires(id)
	}
	for _, edit := range edits {
		if err := e.perform(edit); err != nil {
			return err
		}
	}
	return e.write()
}

func (e *editor) perform(edit Edit) error {
	if edit.isOfPath() {
		return e.change(edit)
	}
	if e.nodes[edit.Node] == nil {
		return fmt.Errorf("there is no node %q", edit.Node)
	}
	switch edit.Op {
	case "removeNode":
		e.removeNode(edit.Node)
		return nil
	case "renameNode":
		return e.renameNode(edit.Node, edit.Name)
	}
	wires, readable := e.wires[edit.Node]
	switch {
	case !readable:
		return fmt.Errorf("the from of node %q is not a list of texts; mend it in the text", edit.Node)
	case edit.Op == "addWire":
		return e.addWire(edit.Node, edit.From, edit.Name)
	case max(edit.Wire, edit.To) >= len(wires):
		return fmt.Errorf("node %q has only %d wires", edit.Node, len(wires))
	case edit.Op == "renameHandle":
		return e.renameHandle(edit.Node, edit.Wire, edit.Name)
	case edit.Op == "moveWire":
		moved := wires[edit.Wire]
		e.wires[edit.Node] = slices.Insert(slices.Delete(wires, edit.Wire, edit.Wire+1), edit.To, moved)
	default:
		e.removeWire(edit.Node, edit.Wire)
	}
	return nil
}

func (e *editor) change(edit Edit) (err error) {
	if edit.Op == "setForm" && edit.Form != nil {
		edit.Op, edit.Value = "set", new(tomledit.TextValue(edit.Form.String()))
	}
	path, before := edit.Path, e.document
	if len(path) == 0 || edit.Op == "setForm" || (edit.Op == "set" || edit.Op == "insert") != (edit.Value != nil) {
		return errors.New("set and insert take a path and a value, setForm a path and a form, and the others no value")
	}
	if err := checkPath(e.document, path); err != nil && edit.Value != nil {
		return err
	}
	switch edit.Op {
	case "set":
		e.put(path, *edit.Value)
	case "delete":
		e.document = e.document.Without(path...)
	case "insert":
		if _, there := e.document.Get(path...); !there {
			e.put(path, tomledit.Value{Kind: tomledit.List})
		}
		e.document, err = e.document.Inserted(path, edit.To, *edit.Value)
	case "move":
		e.document, err = e.document.Moved(path, edit.To)
	case "renameKey":
		e.document, err = e.document.Renamed(path, edit.Name)
	}
	// Wires that are given outright, or that come to lead into another type, are taken as they are written.
	for id := range e.wires {
		for _, key := range []string{"from", "type"} {
			if path[0] == "nodes" && (len(path) == 1 || path[1] == id) && written(before, id, key) != written(e.document, id, key) {
				delete(e.wires, id)
			}
		}
	}
	return err
}

// checkPath refuses a position that a list lacks, since setting it would put a table in that list's place.
func checkPath(document tomledit.Value, path []string) error {
	for i, step := range path {
		list, _ := document.Get(path[:i]...)
		if _, there := list.Get(step); list.Kind == tomledit.List && !there {
			return fmt.Errorf("the list %s has no position %s; to add to it, set the whole list", strings.Join(path[:i], "."), step)
		}
	}
	return nil
}

// put gives a node's new key the place that a person would: title and from under type, and the rest above position.
func (e *editor) put(path []string, value tomledit.Value) {
	_, wasThere := e.document.Get(path...)
	if e.document = e.document.With(path, value); len(path) != 3 || path[0] != "nodes" || wasThere {
		return
	}
	node, _ := e.document.Get(path[:2]...)
	last := len(node.Members) - 1
	added, at := node.Members[last], last
	if added.Key != path[2] || added.Was > 0 {
		return
	}
	if path[2] == "title" || path[2] == "from" {
		for at > 1 && node.Members[at-1].Key != "type" && node.Members[at-1].Key != "title" {
			at--
		}
	} else if at > 0 && node.Members[at-1].Key == "position" {
		at--
	}
	node.Members = slices.Insert(slices.Clone(node.Members[:last]), at, added)
	e.document = e.document.With(path[:2], node)
}

func written(document tomledit.Value, id, key string) string {
	value, _ := document.Get("nodes", id, key)
	return value.String()
}

func (e *editor) removeNode(id string) {
	e.document = e.document.Without("nodes", id)
	delete(e.wires, id)
	for reader, wires := range e.wires {
		for i := len(wires) - 1; i >= 0; i-- {
			if e.wires[reader][i].From == id {
				e.removeWire(reader, i)
			}
		}
	}
}

func (e *editor) renameNode(id, to string) (err error) {
	if err := workflow.CheckID(to); err != nil || to == id {
		return err
	}
	if e.nodes[to] != nil {
		return fmt.Errorf("there is a node %q already", to)
	}
	if e.document, err = e.document.Renamed([]string{"nodes", id}, to); err != nil {
		return err
	}
	if wires, readable := e.wires[id]; readable {
		e.wires[to], e.nodes[to] = wires, e.nodes[id]
		delete(e.wires, id)
	}
	for reader, wires := range e.wires {
		for i := range wires {
			if wires[i].From == id {
				wires[i].From = to
				wires[i].respell(wires[i].isNamed())
			}
		}
		for _, name := range e.keyedByNode(reader) {
			if _, isKey := e.document.Get("nodes", reader, name, id); !isKey {
				continue
			}
			if e.document, err = e.document.Renamed([]string{"nodes", reader, name, id}, to); err != nil {
				return err
			}
		}
	}
	return nil
}
