package workflow

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// MostConcurrent is the most runs of one workflow, or of one node's rows, that may be asked to go at once.
const MostConcurrent = 1000

func isStep(root *item) bool {
	return root.child("output") != nil && root.child("schedule") == nil && root.child("triggers") == nil
}

// IsStep is [Outline.IsStep] for a text that may have mistakes.
func IsStep(text []byte) bool {
	l := read("", text, Options{})
	return l.root != nil && isStep(l.root)
}

func (l *loader) loadOutput(output, nodes *item) {
	if !l.is(output, textItem, "output") {
		return
	}
	if nodes.byKey[output.text] == nil {
		l.reject(output.at, suggest.Hint(output.text, "the nodes", slices.Sorted(maps.Keys(nodes.byKey))), "there is no node %q", output.text)
	}
	l.workflow.Output = output.text
}

func (l *loader) loadCommit(commit *item) {
	if l.choice(commit, "commit", "each", "together") != "together" {
		return
	}
	for _, n := range l.workflow.Nodes {
		if n.CommitGroup = separator; n.PerRow != nil && n.PerRow.Sample.hasSink() {
			l.reject(commit.at, "have that file give its rows as its output, and write them here",
				"node %q runs sinks for each row, which cannot all be staged at once", n.ID)
		}
	}
}

func (w *Workflow) hasSink() bool {
	return slices.ContainsFunc(w.Nodes, func(n *Node) bool { return n.Spec.Role == sdk.Sink || (n.PerRow != nil && n.PerRow.Sample.hasSink()) })
}

// loadConcurrency refuses what it can see of state. The engine refuses the rest, such as a script's, when it is saved.
func (l *loader) loadConcurrency(concurrency *item) {
	w := l.workflow
	if invocation := l.options.Invocation; invocation != nil && invocation.IsShared {
		w.Stateless = "another row has the same parameters, so the two runs would share it; give each row a column that names a parameter"
	}
	count := l.integer(concurrency, "concurrency", 1, 1)
	if count == 1 || l.caller != nil {
		return
	} else if count > MostConcurrent {
		l.reject(concurrency.at, "", "concurrency may be at most %d", MostConcurrent)
	}
	w.Concurrency, w.Stateless = int(count), "runs that go at once would each start from the same; remove the workflow's concurrency"
	for _, n := range w.Nodes {
		if n.ReadsLastSuccess || slices.ContainsFunc(n.Operations, (*Operation).remembers) {
			l.reject(concurrency.at, "remove it, so that they go one at a time",
				"node %q goes on from where the last run ended, so runs that go at once would repeat its rows", n.ID)
			return
		}
	}
}

// remembers is false of a node that reads one file, which each run may have to itself.
func (o *Operation) remembers() bool {
	if o.Spec.ReadsFiles && !slices.ContainsFunc(o.Targets, func(t sdk.Target) bool { return t.IsGlob }) {
		return false
	}
	return slices.ContainsFunc(o.Spec.StateSettings, func(name string) bool {
		given := o.settings.child(name)
		return given != nil && given.text != "false"
	})
}
