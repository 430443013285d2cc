package workflow

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/ops/call"
	"github.com/weft/weft/daemon/internal/ops/passthrough"
	"github.com/weft/weft/sdk"
)

const (
	// separator joins the id of a calling node to those of the nodes inside it.
	separator = "/"
	entryName = "(input)"
	// calledHandle is that of a wire which no file has.
	calledHandle = "(called)"
	// mostCalls keeps a few files that each call the next several times from filling the memory.
	mostCalls = 1000
)

// Called is a node's part in the call of one workflow by another.
//
// A calling node becomes several. Its entry takes its wires, its when and its merge. The nodes of the other file follow,
// with the caller's id before theirs, and its trigger nodes wired to the entry. The node itself comes last, and is wired
// to the file's output. With per = "row" it is wired to the entry, and the file's nodes are loaded for each row.
type Called struct {
	// Entry is that of the innermost call that the node is part of. It is skipped if that is, and acts only once that
	// has ended clean.
	Entry string
	// Inner are the nodes that a calling node stands for. It ends after them, and fails if any does.
	Inner []string
	// Relays means that the node hands on the warnings and errors of its wires, as if the next node had those wires.
	Relays bool
	PerRow *PerRow

	// These are empty for a node of the outermost file.
	File   string // from the outermost file's folder
	Prefix string // what its id has before the one in that file
	// AnyRow is its id without the numbers of rows.
	AnyRow string
}

// caller is what a file that is loaded for another knows of that.
type caller struct {
	files   []string // the outermost first
	run     sdk.Run
	trusted []string // the parameters that may name any path
}

// callee is the file that a node calls, ready to be loaded any number of times.
type callee struct {
	file, path string // as the node names it, and as it is opened
	text       []byte
	code       string // the folder of its scripts, if that is not its own
	options    Options
	caller     caller
}

func (c *callee) read() (err error) {
	path := c.path
	if c.options.CodeOf != nil {
		if c.code, err = c.options.CodeOf(filepath.Dir(path)); err != nil {
			return err
		}
		path = filepath.Join(c.code, filepath.Base(path))
	}
	c.text, err = Read(path)
	return err
}

func (c callee) load(calls *int, secrets *Workflow) (*Workflow, Findings) {
	l := read(c.path, c.text, c.options)
	l.caller, l.calls = &c.caller, calls
	l.workflow.secrets.AddAll(secrets.secrets)
	if l.root != nil {
		l.load(l.root)
	}
	l.workflow.TakeCodeFrom(c.code)
	return l.workflow, l.sortedFindings()
}

// expandCalls returns the nodes with each calling one replaced by those that it stands for.
func (l *loader) expandCalls(nodes []*Node) (expanded []*Node) {
	for _, n := range nodes {
		if n.Spec.Type == call.Name && n.Native.New != nil {
			for _, inner := range l.expandCall(n, nodes) {
				if l.root.child("nodes").byKey[inner.ID] != nil {
					l.reject(n.Native.settings.at, "rename that node", "the id %q is that of a node inside %q too", inner.ID, n.ID)
				}
				expanded, n.Inner = append(expanded, inner), append(n.Inner, inner.ID)
			}
		}
		expanded = append(expanded, n)
	}
	return expanded
}

func (l *loader) expandCall(n *Node, all []*Node) (inner []*Node) {
	implementation, err := n.Native.New()
	if err != nil {
		return nil // it has been reported
	}
	settings := implementation.(*call.Settings)
	file, w := l.loadCallee(n, settings)
	if w == nil {
		return nil
	}
	l.checkCall(n, settings, w, all)
	entry := n.splitEntry()
	if settings.Per == "row" {
		n.PerRow = l.perRow(n, settings, file, w)
		n.ReadsLastSuccess = n.ReadsLastSuccess || slices.ContainsFunc(w.Nodes, func(inner *Node) bool { return inner.ReadsLastSuccess })
		n.takeRowsFrom(entry.ID)
		return []*Node{entry}
	}
	w.nestIn(n, file.file, n.ID+separator, n.ID+separator)
	for _, node := range w.Nodes {
		node.Entry, node.ReadsLastSuccess = cmp.Or(node.Entry, entry.ID), node.ReadsLastSuccess || n.ReadsLastSuccess
		if node.Spec.ReadsTrigger {
			node.Native.handOn()
			node.Spec, node.Relays = node.Native.Spec, true
			node.takeRowsFrom(entry.ID)
		} else if !node.Relays {
			node.inheritGuards(n)
		}
	}
	if n.Relays, n.Attempts = true, 1; w.Output != "" {
		n.takeRowsFrom(w.Output)
	}
	return append([]*Node{entry}, w.Nodes...)
}

func (l *loader) loadCallee(n *Node, settings *call.Settings) (callee, *Workflow) {
	at := n.Native.settings.child("file").at
	c := callee{file: settings.File, path: settings.File, options: l.options, caller: caller{files: []string{l.source.path}, run: l.workflow.Run}}
	if !filepath.IsAbs(c.path) {
		c.path = filepath.Join(filepath.Dir(l.source.path), c.path)
	}
	if l.caller != nil {
		c.caller.files = append(slices.Clone(l.caller.files), l.source.path)
	}
	l.consult(c.path)
	if name := NameIn(l.options.Root, c.path); name != "" && !slices.Contains(l.workflow.Calls, name) {
		l.workflow.Calls = append(l.workflow.Calls, name)
	}
	if first := slices.IndexFunc(c.caller.files, func(other string) bool { return isSameFile(other, c.path) }); first >= 0 {
		l.reject(at, "a workflow cannot call itself, even through others", "the calls form a cycle: %s → %s", strings.Join(c.caller.files[first:], " → "), c.path)
		return c, nil
	}
	if *l.calls++; *l.calls > mostCalls {
		if *l.calls == mostCalls+1 {
			l.reject(at, `use per = "row" to run one file many times`, "a workflow may have at most %d calls, with those of the files that it calls", mostCalls)
		}
		return c, nil
	}
	if err := c.read(); err != nil {
		l.reject(at, "the path starts from this file's folder", "cannot read the workflow: %v", err)
		return c, nil
	}
	c.options.Name, c.options.Only, c.options.TriggerRows, c.options.Invocation = "", "", nil, nil
	c.options.Params, c.options.Defaults, c.options.Untrusted = map[string]string{}, nil, true
	for _, param := range settings.Params {
		c.options.Params[param.Name] = ParamSpelling(param.Value)
		if n.Native.settings.child("params").child(param.Name).pattern == "" {
			c.caller.trusted = append(c.caller.trusted, param.Name)
		}
	}
	w, findings := c.load(l.calls, l.workflow)
	l.workflow.secrets.AddAll(w.secrets)
	l.workflow.UnsetSecrets = slices.Compact(slices.Sorted(slices.Values(append(l.workflow.UnsetSecrets, w.UnsetSecrets...))))
	for _, finding := range findings {
		head, rest, _ := strings.Cut(Finding{Location: finding.Location, Message: finding.Message, Hint: finding.Hint}.String(), "\n")
		l.add(l.source.locate(at), sdk.Problem{Message: "in " + head, Hint: rest, Warning: finding.Warning})
	}
	if findings.HaveMistake() {
		return c, nil
	}
	return c, w
}

func (l *loader) checkCall(n *Node, settings *call.Settings, w *Workflow, all []*Node) {
	table := n.Native.settings
	if data := n.DataWires(); len(data) > 1 && table.child("merge") == nil {
		l.reject(table.child("from").at, "stack or join them in a node before it", "node %q has several wires, but a workflow is given one table", n.ID)
	} else if settings.Per == "row" && !n.Native.Info.HasRows {
		l.reject(table.child("per").at, `give it one with from = "NODE"`, "node %q has no wire, so it has no rows to run for", n.ID)
	}
	for _, inner := range w.Nodes {
		if inner.Spec.ReadsTrigger && (len(inner.Wires) > 0 || inner.Native != inner.Operations[0] || string(inner.Native.Settings) != "{}") {
			l.reject(table.child("file").at, "move them to a node after it",
				"node %q of %s is given the caller's rows as they are, so it takes no wire, merge or setting", inner.ID, settings.File)
		}
	}
	for _, reader := range all {
		// A source or another call may have the wire only to wait for it.
		if w.Output != "" || settings.Spread || reader.Spec.Role == sdk.Source || reader.Spec.Type == call.Name {
			continue
		}
		if at := slices.IndexFunc(reader.Wires, func(wire Wire) bool { return wire.From == n.ID && !wire.IsControl() }); at >= 0 {
			l.reject(table.child("file").at, `add output = "NODE" at the top of that file`, "%s has no output, so node %q would never get any rows", settings.File, reader.ID)
		}
	}
}

// splitEntry moves what comes before a calling node's own operation to a new node.
func (n *Node) splitEntry() *Node {
	own, native := slices.Index(n.Operations, n.Native), *n.Native
	native.handOn()
	entry := &Node{
		ID: n.ID + separator + entryName, Spec: native.Spec, Wires: n.Wires, RowWires: n.RowWires, When: n.When, Notify: "never", Attempts: 1,
		Operations: append(slices.Clone(n.Operations[:own]), &native), Native: &native, Info: n.Info, Called: Called{Relays: true},
	}
	entry.Title, native.StateKey = entry.ID, entry.ID
	n.Operations, n.RowWires, n.When, n.Entry = n.Operations[own:], nil, nil, entry.ID
	if len(n.Operations) == 1 { // otherwise they may read its tables
		n.Wires, n.Info.Wires, n.Native.Info.Wires = nil, nil, nil
	}
	return entry
}

// handOn makes the operation one that gives its row set.
func (o *Operation) handOn() {
	typ := passthrough.Type()
	o.Spec, o.Settings, o.New = typ.Spec, []byte("{}"), func() (sdk.Node, error) { return typ.New([]byte("{}")) }
}

func (n *Node) takeRowsFrom(id string) {
	n.RowWires, n.Wires = []int{len(n.Wires)}, append(slices.Clip(n.Wires), Wire{From: id, Port: sdk.Out, Handle: calledHandle})
	n.Info.Wires = append(slices.Clip(n.Info.Wires), sdk.Wire{Handle: calledHandle, Node: id})
	for _, op := range n.Operations {
		op.Info.Wires = n.Info.Wires
	}
	n.Native.Info.HasRows, n.Native.Info.RowsHandle = true, calledHandle
}

func (n *Node) inheritGuards(calling *Node) {
	if n.Timeout = cmp.Or(n.Timeout, calling.Timeout); n.Attempts == 1 {
		n.Attempts, n.RetryDelay = calling.Attempts, calling.RetryDelay
	}
}

// nestIn gives a called workflow's nodes their names in the caller's run. What the operations are told stays as it is,
// since their settings name nodes as their own file does.
func (w *Workflow) nestIn(calling *Node, file, prefix, statePrefix string) {
	prefixed := func(ids []string) (all []string) {
		for _, id := range ids {
			all = append(all, prefix+id)
		}
		return all
	}
	if file = filepath.ToSlash(file); !filepath.IsAbs(file) {
		file = path.Join(path.Dir(calling.File), file)
	}
	for _, n := range w.Nodes {
		n.AnyRow = cmp.Or(calling.AnyRow, calling.ID) + separator + cmp.Or(n.AnyRow, n.ID)
		n.ID, n.Prefix, n.Inner, n.Rivals = prefix+n.ID, prefix+n.Prefix, prefixed(n.Inner), prefixed(n.Rivals)
		if !filepath.IsAbs(n.File) {
			n.File = path.Join(path.Dir(file), cmp.Or(n.File, path.Base(file)))
		}
		for _, id := range []*string{&n.Entry, &n.CommitGroup} {
			if *id != "" {
				*id = prefix + *id
			}
		}
		n.Wires = slices.Clone(n.Wires)
		for i := range n.Wires {
			n.Wires[i].From = prefix + n.Wires[i].From
		}
		for _, op := range n.Operations {
			if op.StateKey != "" {
				op.StateKey = statePrefix + op.StateKey
			}
		}
	}
	if w.Output != "" {
		w.Output = prefix + w.Output
	}
}

// Isolate leaves out the nodes inside a calling one, for a test that gives its rows.
func (w *Workflow) Isolate(n *Node) {
	if len(n.Inner) == 0 {
		return
	}
	entry, inside := n.Inner[0], n.Inner[1:]
	w.Nodes = slices.DeleteFunc(w.Nodes, func(other *Node) bool { return slices.Contains(inside, other.ID) })
	isInside := func(id string) bool { return slices.Contains(inside, id) }
	for _, other := range w.Nodes {
		other.Inner, other.Rivals = slices.DeleteFunc(slices.Clone(other.Inner), isInside), slices.DeleteFunc(other.Rivals, isInside)
	}
	if n.PerRow = nil; len(n.RowWires) > 0 {
		n.Wires[n.RowWires[0]].From = entry
	}
}
