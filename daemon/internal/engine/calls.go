package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
)

// awaitInner waits for the nodes that a calling node stands for, and returns why it fails with them, or nil.
func (n *node) awaitInner() *failure {
	var ended []*node
	for _, inner := range n.inner {
		done := inner.ended
		// Waiting for a commit would keep the sinks after this node from being staged along with it.
		if n.staging != nil && inner.CommitGroup == n.CommitGroup {
			if inner.staging == nil {
				continue
			}
			done = inner.staging.ready
		}
		if <-done; isClosed(inner.ended) {
			ended = append(ended, inner)
		}
	}
	first := firstFailed(ended)
	if first == nil {
		return nil
	}
	if first == n.inner[0] { // the entry's faults are the node's own
		return &failure{code: first.report.Error.Code, message: first.report.Error.Message, upstream: first.verdict}
	}
	return &failure{code: first.report.Error.Code, message: first.failureInFile(), upstream: first.verdict}
}

// firstFailed returns the node [NodeReports.AtFault], or nil.
func firstFailed(nodes []*node) *node {
	reports := make(NodeReports, len(nodes))
	for i, n := range nodes {
		reports[i] = NodeReport{ID: n.ID, Error: n.report.Error}
	}
	if at := reports.AtFault(); at >= 0 {
		return nodes[at]
	}
	return nil
}

func (n *node) failureInFile() string {
	return fmt.Sprintf("node %q of %s failed: %s", strings.TrimPrefix(n.ID, n.Prefix), n.File, n.report.Error.Message)
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// relayed returns the verdicts of the tables whose exceptions the operation hands on. They must have ended.
func (o *operation) relayed() (verdicts []*verdict) {
	for i := 0; o.rowRuns != nil && i < len(o.rowRuns.results); i++ {
		verdicts = append(verdicts, o.rowRuns.results[i].verdict)
	}
	if o.attempt.node.Relays {
		for _, in := range o.wires.inputs() {
			verdicts = append(verdicts, in.pin.stream.verdict)
		}
	}
	return verdicts
}

// awaitCallers keeps an operation from acting over exceptions that are being handed on, or for a call that was given
// bad rows, even if it reads none of them.
func (o *operation) awaitCallers(ctx context.Context) error {
	for _, op := range o.earlier {
		for _, v := range op.relayed() {
			if v.stops(slices.Contains(o.earlier, o.attempt.handler)) {
				return failClosed("its rows are not clean", v)
			}
		}
	}
	for entry := o.attempt.node.entry; entry != nil; entry = entry.entry {
		out := entry.ports[sdk.Out]
		v, _, err := out.awaitEnd(ctx, waitOptions{demands: true, clocks: o.wires.clocks})
		if err != nil {
			return err
		}
		// A node that the rows do reach has had their exceptions dealt with, or has failed closed already.
		if v.failed || (v.stops(false) && !reach([]*node{o.attempt.node}, (*node).feeders)[entry]) {
			return failClosed("the rows of its call are not clean", v)
		}
	}
	return nil
}
