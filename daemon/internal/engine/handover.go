package engine

import (
	"bytes"
	"context"
	"slices"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/sdk"
)

// handOver records, before an effect that cannot be undone, the progress that stands for the rows that it is about.
// Should the run then not succeed, the next would otherwise read those rows again, and repeat the effect.
func (o *operation) handOver(ctx context.Context) error {
	n, r := o.attempt.node, o.attempt.node.parent
	if r.options.Handover == nil || o.acted.Load() || r.workflow.Stateless != "" {
		return nil
	}
	var feeders []*node
	for _, op := range append(slices.Clone(o.earlier), o) {
		for _, in := range op.wires.inputs() {
			if !in.IsControl() && in.pin.stream.rows > 0 {
				feeders = append(feeders, in.from)
			}
		}
	}
	saved, readsLastSuccess := o.attempt.saved(), n.ReadsLastSuccess && len(feeders) > 0
	for upstream := range reach(feeders, (*node).dataFeeders) {
		if own := upstream.saved.Load(); own != nil {
			saved = saved.With(*own)
		}
		readsLastSuccess = readsLastSuccess || upstream.ReadsLastSuccess
	}
	for _, notes := range saved.Notes {
		readsLastSuccess = readsLastSuccess || string(notes) == sdk.ReadsLastSuccess
	}
	run := r.workflow.Run
	handover := carry.Handover{Run: run.ID, Sinks: []string{n.ID}, Moved: saved}
	if readsLastSuccess {
		handover.Until = carry.SuccessAt(run.LastSuccessAt, run.ScheduledAt, run.StartedAt)
	} else if before := r.options.Progress; !differs(saved.State, before.State) && !differs(saved.Notes, before.Notes) {
		return nil
	}
	return r.options.Handover(ctx, handover)
}

func differs[V ~[]byte](saved, before map[string]V) bool {
	for key, value := range saved {
		if !bytes.Equal(value, before[key]) {
			return true
		}
	}
	return false
}

func (n *node) dataFeeders() (feeders []*node) {
	for _, i := range n.DataWires() {
		feeders = append(feeders, n.inputs[i].from)
	}
	return feeders
}
