// Package carry is what a workflow carries over from run to run. The daemon's store and "weft run" both keep it as
// JSON, so a field's name is part of their formats.
package carry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// Over is all of it. The zero Over is that of a workflow that has never run.
type Over struct {
	Progress
	Shapes        Shapes    `json:"shapes,omitzero"`
	LastSuccessAt time.Time `json:"lastSuccessAt,omitzero"`
	// Handover is set from just before a sink takes rows until the run has succeeded. If it is still there when the
	// run has ended, the workflow is held.
	Handover *Handover `json:"handover,omitempty"`
}

// Progress is what operations have saved, by their state keys.
type Progress struct {
	State map[string]json.RawMessage `json:"state,omitempty"`
	Notes map[string][]byte          `json:"notes,omitempty"`
}

// With returns p, with the entries of moved in place of its own.
func (p Progress) With(moved Progress) Progress {
	return Progress{State: merged(p.State, moved.State), Notes: merged(p.Notes, moved.Notes)}
}

// Add puts the entries of moved in p, whose maps must have been made.
func (p Progress) Add(moved Progress) {
	maps.Copy(p.State, moved.State)
	maps.Copy(p.Notes, moved.Notes)
}

func merged[V any](earlier, later map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, earlier)
	maps.Copy(all, later)
	return all
}

// Shapes are by node.
type Shapes struct {
	// Known are those of the last successful run.
	Known map[string]*Shape `json:"known,omitempty"`
	// Offered are those that were refused since, and that a user may accept.
	Offered map[string]*Shape `json:"offered,omitempty"`
}

// Shape is what a source's table looked like.
type Shape struct {
	Settings string   `json:"settings"` // a digest; with others, the source starts afresh
	Rows     int64    `json:"rows"`
	Columns  []Column `json:"columns"`
}

// Column is one column of a [Shape].
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	table.Traits
	// Blank means that it has never had a value, so it may take any type.
	Blank bool `json:"blank,omitempty"`
}

// After returns the shapes to keep once a run has ended with those of next. A source that was not reached keeps its offer.
func (s Shapes) After(next Shapes, succeeded bool) Shapes {
	if s.Offered = merged(s.Offered, next.Offered); succeeded {
		s.Known = next.Known
	}
	maps.DeleteFunc(s.Offered, func(_ string, offer *Shape) bool { return offer == nil })
	return s
}

// Accept makes the offered shapes the known ones, and returns their nodes.
func (s *Shapes) Accept() []string {
	nodes := slices.Sorted(maps.Keys(s.Offered))
	*s = Shapes{Known: merged(s.Known, s.Offered)}
	return nodes
}

// Handover says that sinks which cannot undo their effects have been given rows that the next run would read again.
type Handover struct {
	Run   string   `json:"run"`
	Sinks []string `json:"sinks"`
	// Moved is the progress that stands for those rows.
	Moved Progress `json:"moved,omitzero"`
	// Until is what the last success would become, if the rows were chosen by that.
	Until time.Time `json:"until,omitzero"`
}

// With adds another handover of the same run. h may be nil.
func (h *Handover) With(other Handover) *Handover {
	if h != nil {
		other.Sinks = slices.Compact(slices.Sorted(slices.Values(append(other.Sinks, h.Sinks...))))
		other.Moved, other.Until = h.Moved.With(other.Moved), later(h.Until, other.Until)
	}
	return &other
}

// InBackfill refuses rows that state has chosen. A backfill keeps none, so each of its runs would choose the same.
func (h Handover) InBackfill() error {
	for _, state := range h.Moved.State {
		if len(state) > 0 {
			return errors.New("a backfill keeps no state, so each of its runs would give this node the same rows again; " +
				"choose the rows by the run's date or last success, or make the write an upsert")
		}
	}
	return nil
}

// CodeHeld is the code that a held workflow's runs fail with.
const CodeHeld = "held"

// Reason says why the workflow is held. name is what the commands take for it.
func (h *Handover) Reason(name string) string {
	return fmt.Sprintf("the workflow is held: run %s did not succeed after %s had begun to take its rows, and another run would give them again. "+
		`Check what arrived; then use "weft release %s --skip" to go on after those rows, or --resend to give them again`,
		h.Run, suggest.List(h.Sinks), name)
}

// Release ends a hold. With skip, the rows that were handed over count as done.
func (o *Over) Release(skip bool) {
	if h := o.Handover; h != nil && skip {
		o.Progress, o.LastSuccessAt = o.With(h.Moved), later(o.LastSuccessAt, h.Until)
	}
	o.Handover = nil
}

// SuccessAt returns the last success after a run. One that was given a time in the future has not seen what happens
// until then, and one that was given a time long past undoes no later success.
func SuccessAt(before, scheduledAt, startedAt time.Time) time.Time {
	if scheduledAt.After(startedAt) {
		scheduledAt = startedAt.Truncate(time.Second)
	}
	return later(before, scheduledAt)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
