package workflow

import (
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/ops/call"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/sdk"
)

// loadOperations checks a node's steps in order, following whether each can have rows to work on.
func (l *loader) loadOperations(d *draft) {
	info := d.Info
	if info.HasRows = len(d.RowWires) > 0; len(d.RowWires) == 1 {
		info.RowsHandle = d.Wires[d.RowWires[0]].Handle
	}
	readsTables := false
	add := func(typ *sdk.NodeType, settings *item, owner string, ownKeys []string) *Operation {
		if typ == nil {
			info.HasRows = true // nothing is known of it, so it causes no further findings
			return &Operation{}
		}
		if !info.HasRows && !typ.Spec.RowsOptional && (typ.Spec.Role == sdk.Transform || typ.Spec.Role == sdk.Sink) {
			l.rejectNoRows(d, settings.at)
			info.HasRows = true
		}
		operation, givesRows := l.loadOperation(typ, settings, info, owner, ownKeys)
		d.Operations = append(d.Operations, operation)
		info.HasRows, info.RowsHandle, readsTables = givesRows, "", readsTables || typ.Spec.ReadsTables
		return operation
	}

	if merge := d.table.child("merge"); merge != nil && d.Spec.Role == sdk.Combiner {
		l.reject(merge.at, "put the formula in its operations, or in a node after it", "%s is a %s, which takes no merge", d.owner, d.Spec.Type)
	} else if l.is(merge, textItem, "merge") {
		settings := &item{kind: tableItem, at: merge.at}
		settings.set("type", merge.at, &item{kind: textItem, at: merge.at, text: ops.MergeSlot.Type})
		settings.set(ops.MergeSlot.Setting, merge.at, merge)
		before := l.mistakes
		add(l.nodeType(settings, d.owner), settings, d.owner, []string{"type"})
		if d.Spec.Role == sdk.Source && l.mistakes == before && !formula.Guards(merge.text) {
			l.reject(merge.at, `to change the rows that it loads, use operations = [{ type = "formula", formula = "…" }]`,
				"%s loads its own rows after its merge has run, so the merge changes nothing", d.owner)
		}
	}
	d.Native = add(d.typ, d.table, d.owner, NodeKeys)
	d.Native.StateKey = d.ID

	if list := d.table.child("operations"); l.is(list, listItem, "operations") && len(list.items) > 0 {
		if d.Spec.Role == sdk.Sink {
			l.reject(list.at, "put them in its merge, or in a node before it", "%s is a sink, which takes no operations", d.owner)
		}
		alike := map[string]int{}
		for i, settings := range list.items {
			owner := fmt.Sprintf("operation %d of %s", i+1, d.owner)
			if !l.is(settings, tableItem, owner) {
				continue
			}
			timeout := l.duration(settings.child("timeout"), "timeout", time.Millisecond, 0)
			if info.Timeout = d.Timeout; timeout > 0 {
				info.Timeout = timeout
			}
			operation := add(l.listedType(settings, owner), settings, owner, []string{"type", "title", "timeout"})
			// Counting only entries of one type and title lets others come and go without moving its state.
			kind := fmt.Sprintf("%s.%s.%s", d.ID, operation.Spec.Type, l.text(settings.child("title"), "title", ""))
			alike[kind]++
			operation.Timeout, operation.StateKey = timeout, fmt.Sprintf("%s.%d", kind, alike[kind])
		}
	}
	if !info.HasRows && !readsTables && len(d.DataWires()) > 1 {
		l.rejectNoRows(d, d.table.at)
	}
}

func (l *loader) listedType(settings *item, owner string) *sdk.NodeType {
	typ := l.nodeType(settings, owner)
	if typ != nil && (typ.Spec.Role != sdk.Transform || len(typ.Spec.Ports) > 0 || typ.Spec.Type == call.Name) {
		l.reject(settings.child("type").at, "make it a node of its own",
			"%s cannot be of type %s, which does not turn one row set into one", owner, typ.Spec.Type)
		return nil
	}
	return typ
}

func (l *loader) rejectNoRows(d *draft, at span) {
	if data := d.DataWires(); len(data) > 1 {
		l.reject(at, fmt.Sprintf(`build its rows with merge = 'appendRows(inputs().prop(%q))', or stack the wires in a union node first`, d.Wires[data[0]].Handle),
			"%s has several wires, so it starts with no rows and would never have any", d.owner)
	} else {
		l.reject(at, `give it one with from = "NODE"`, "%s has no wire, so it would never have any rows", d.owner)
	}
}

func (l *loader) loadOperation(typ *sdk.NodeType, settings *item, info sdk.Info, owner string, ownKeys []string) (_ *Operation, givesRows bool) {
	operation := &Operation{Spec: typ.Spec, Info: info, Expressions: map[string]*Expression{}, source: l.source, settings: settings, ownKeys: ownKeys}
	operation.Digest = digest(typ.Spec.Type + settings.written(ownKeys...))
	if typ.Spec.ReadsTrigger {
		operation.Info.Trigger = l.options.TriggerRows
	}
	// A key that is merely unknown hides no other mistake, so the check goes on without it.
	l.rejectUnknownKeys(settings, owner, append(settingNames(typ.Spec.Settings), ownKeys...)...)
	before := l.mistakes
	encoded := (&settingsEncoder{l, operation}).fields(nil, settings, typ.Spec.Settings, owner)
	if l.mistakes > before {
		return operation, true
	}
	operation.Settings = encoded
	operation.New = func() (sdk.Node, error) { return typ.New(encoded) }
	if invocation := l.options.Invocation; invocation != nil && typ.Spec.ReadsTrigger {
		operation.New = func() (sdk.Node, error) { return invocation, nil }
	}
	node, err := operation.New()
	if err != nil {
		l.reject(settings.at, "", "%s: %v", owner, err)
		return operation, true
	}
	if checker, ok := node.(sdk.Checker); ok {
		for _, problem := range checker.Check(info) {
			if !l.blamesStandIn(settings, problem.Place) {
				l.add(operation.Locate(problem.Place), problem)
			}
		}
	}
	if targeter, ok := node.(sdk.Targeter); ok && l.mistakes == before {
		operation.Targets = slices.DeleteFunc(targeter.Targets(info), func(t sdk.Target) bool { return l.blamesStandIn(settings, sdk.At(t.Setting)) })
	}
	giver, ok := node.(RowGiver)
	return operation, !ok || l.mistakes > before || giver.GivesRows(info)
}
