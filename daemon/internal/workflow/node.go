package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

const (
	defaultAttempts   = 3
	defaultRetryDelay = time.Second
)

// NodeKeys are the keys that every node may have. Its others are settings of its type.
var NodeKeys = []string{"type", "title", "from", "when", "merge", "operations", "notify", "retry", "timeout", "position"}

// draft is a node while it is being checked.
type draft struct {
	*Node
	table *item
	typ   *sdk.NodeType // nil if unknown
	owner string        // how messages name it
}

func (l *loader) loadNodes(nodes *item) {
	drafts, byID := l.declare(nodes)
	for _, d := range drafts {
		l.loadWires(d, byID, drafts)
		l.loadGuards(d)
		l.loadOperations(d)
		l.checkPosition(d.table.child("position"))
	}
	l.workflow.Nodes = l.order(drafts, byID)
	markAfterSinks(l.workflow.Nodes)
	l.workflow.Nodes = l.expandCalls(l.workflow.Nodes)
	guards := guardsOf(l.workflow.Nodes)
	l.checkTargets(guards)
	l.checkFeedback()
	l.checkTriggerFeedback(guards)
}

// markAfterSinks takes the nodes in order. A node's operations share its list of wires.
func markAfterSinks(nodes []*Node) {
	after := map[string]bool{}
	for _, n := range nodes {
		after[n.ID] = n.Spec.Role == sdk.Sink
		for _, at := range n.DataWires() {
			if after[n.Wires[at].From] {
				n.Info.Wires[at].AfterSink, after[n.ID] = true, true
			}
		}
	}
}

// declare reads what other nodes need to know of each: its id, title and type.
func (l *loader) declare(nodes *item) (drafts []*draft, byID map[string]*draft) {
	byID = map[string]*draft{}
	for _, e := range l.chosen(nodes) {
		d := &draft{Node: &Node{ID: e.key}, table: e.value, owner: fmt.Sprintf("node %q", e.key)}
		if !l.is(e.value, tableItem, d.owner) {
			continue
		}
		if err := CheckID(e.key); err != nil {
			l.reject(e.at, "", "%v", err)
		}
		d.ReadsLastSuccess = l.paramsReadLastSuccess || readsLastSuccess(d.table)
		d.Title = l.text(d.table.child("title"), "title", d.ID)
		if d.typ = l.nodeType(d.table, d.owner); d.typ != nil {
			d.Spec = d.typ.Spec
		}
		drafts, byID[d.ID] = append(drafts, d), d
	}
	return drafts, byID
}

// chosen returns the nodes that [Options.Only] leaves in.
func (l *loader) chosen(nodes *item) []entry {
	if l.options.Only == "" {
		return nodes.entries
	}
	id, _, _ := strings.Cut(l.options.Only, ".")
	for outer := id; nodes.byKey[id] == nil && strings.Contains(outer, separator); {
		if outer = outer[:strings.LastIndex(outer, separator)]; nodes.byKey[outer] != nil {
			id = outer
		}
	}
	if nodes.byKey[id] == nil {
		hint := suggest.Hint(id, "the nodes", slices.Sorted(maps.Keys(nodes.byKey)))
		l.add(Location{File: l.source.path}, sdk.Problem{Message: fmt.Sprintf("there is no node %q", id), Hint: hint})
	}
	l.keepNamedSecrets()
	needed := map[string]bool{}
	markUpstream(nodes, id, needed)
	return slices.DeleteFunc(slices.Clone(nodes.entries), func(e entry) bool { return !needed[e.key] })
}

// CheckID returns why a text cannot be a node's id, if it cannot.
func CheckID(id string) error {
	if id == "" || strings.ContainsFunc(id, func(r rune) bool { return r == '.' || unicode.IsControl(r) }) || strings.Contains(id, " as ") {
		return errors.New(`a node's id cannot be empty, or have a "." or " as " in it`)
	}
	return nil
}

func (l *loader) nodeType(settings *item, owner string) *sdk.NodeType {
	names := make([]string, len(l.options.Types))
	name := settings.child("type")
	for i, typ := range l.options.Types {
		if names[i] = typ.Spec.Type; name != nil && name.text == names[i] {
			return &l.options.Types[i]
		}
	}
	if name == nil {
		l.reject(settings.at, "the types are "+suggest.List(names), "%s has no type", owner)
	} else if l.is(name, textItem, "type") {
		hint := suggest.Hint(name.text, "the types", names)
		if _, isSlip := suggest.Nearest(name.text, names); !isSlip {
			hint += "; for a plugin's type, give --plugins FOLDER, or ask weft plugins list why it is refused"
		}
		l.reject(name.at, hint, "there is no node type %q", name.text)
	}
	return nil
}

// loadGuards reads the keys that say whether, how long and how often a node runs.
func (l *loader) loadGuards(d *draft) {
	l.expand(d.table.child("notify"))
	d.Notify = l.choice(d.table.child("notify"), "notify", "failure", "success", "always", "never")
	d.Timeout = l.duration(d.table.child("timeout"), "timeout", time.Millisecond, 0)
	d.Attempts, d.RetryDelay = l.retry(d.table.child("retry"))
	d.Info = l.baseInfo()
	d.Info.Node, d.Info.Timeout = d.ID, d.Timeout
	for _, wire := range d.Wires {
		d.Info.Wires = append(d.Info.Wires, sdk.Wire{Handle: wire.Handle, Node: wire.From, Control: wire.IsControl()})
	}
	when := d.table.child("when")
	if when != nil && when.kind == unstable.Bool {
		when = &item{kind: textItem, at: when.at, text: when.text, expanded: true}
	}
	d.When = l.expression(when, "when", d.Info, formula.CheckConstant)
}

func (l *loader) retry(retry *item) (attempts int, delay time.Duration) {
	if !l.is(retry, tableItem, "retry") {
		return 1, 0
	}
	l.rejectUnknownKeys(retry, "retry", "attempts", "delay")
	return int(l.integer(retry.child("attempts"), "attempts", 1, defaultAttempts)), l.duration(retry.child("delay"), "delay", 0, defaultRetryDelay)
}

// expression checks a text as a formula expression, and returns nil if it is absent or wrong.
func (l *loader) expression(text *item, name string, info sdk.Info, check func(string, sdk.Info) (*formula.Expression, []sdk.Problem)) *Expression {
	if !l.is(text, textItem, name) {
		return nil
	}
	checked, problems := check(text.text, info)
	expression := &Expression{Expression: checked, source: l.source, text: text}
	for _, problem := range problems {
		l.add(expression.Locate(problem.Place), problem)
	}
	if checked == nil {
		return nil
	}
	return expression
}

func (l *loader) checkPosition(position *item) {
	if position == nil {
		return
	}
	isNumber := func(key string) bool {
		value := position.child(key)
		return value != nil && (value.kind == unstable.Integer || value.kind == unstable.Float)
	}
	if size := len(position.items) + len(position.entries); size == 2 && (isNumber("0") && isNumber("1") || isNumber("x") && isNumber("y")) {
		return
	}
	l.reject(position.at, "write it like [120, 40] or { x = 120, y = 40 }", "position must be two numbers")
}
