package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/lineage"
)

// Fate is what became of a source's row on its way to a node.
type Fate struct {
	Source string  `json:"source" doc:"The node that loaded it."`
	Origin *Origin `json:"origin"`
	Rows   []int   `json:"rows" doc:"The rows of the node that it is part of, from 1."`
	Drops  []Drop  `json:"drops" doc:"Where each way to the node ends that it did not finish."`
}

// Drop is a step that a row did not come out of.
type Drop struct {
	Node   string `json:"node"`
	At     string `json:"at"`
	Text   string `json:"text"`
	Hidden bool   `json:"hidden,omitempty" doc:"The step does not say which rows it kept, so this one may have been."`
}

// Fates are those of the first few rows that match a test.
type Fates struct {
	Matched int    `json:"matched"`
	Rows    []Fate `json:"rows"`
	Problem string `json:"problem,omitempty" doc:"Why the node, a sink, writes none of its rows."`
}

// Lost follows the sources' rows of which a test is true forward to a node. A source that lacks the test's columns is
// passed over.
func (r *Run) Lost(node, test string) (fates Fates, err error) {
	defer catch(&err)
	target := r.stage(r.target(node))
	fates.Problem = r.unwritten(node)
	var sources []string
	var unfit []error
	stages := upstream(target)
	for _, s := range stages {
		if !s.IsSource {
			continue
		}
		rows, count, err := r.matching(s.Table, test, lineage.MostCauses-len(fates.Rows))
		if errors.As(err, new(lineage.Malformed)) {
			return fates, err
		} else if err != nil {
			unfit = append(unfit, fmt.Errorf("%s: %w", s.Node, err))
			continue
		}
		sources, fates.Matched = append(sources, s.Node), fates.Matched+count
		for _, row := range rows {
			fates.Rows = append(fates.Rows, followRow(stages, s, row))
		}
	}
	if sources == nil {
		return fates, mistakef("no source of the rows of %q can be tested with %s\n%v", node, test, errors.Join(unfit...))
	} else if fates.Matched == 0 {
		return fates, fmt.Errorf("no row of %s has %s, so it was never loaded", strings.Join(sources, " or "), test)
	}
	return fates, nil
}

// Destination is what became of a row on its way to one output.
type Destination struct {
	Output  string `json:"output"`
	Rows    []int  `json:"rows" doc:"Those of the output that it is part of, from 1."`
	Drops   []Drop `json:"drops"`
	Problem string `json:"problem,omitempty" doc:"Why the output has no rows, or writes none."`
}

// Onward follows a row of NODE or NODE.PORT, counted from 1, to each output that takes rows from there.
func (r *Run) Onward(node string, row int) (destinations []Destination, err error) {
	defer catch(&err)
	at := r.target(node)
	start := r.stage(at)
	if row < 1 || row > start.Len() {
		return nil, mistakef("node %q has %d rows, counted from 1, so there is no row %d", node, start.Len(), row)
	}
	destinations = []Destination{}
	for _, name := range r.outputNames() {
		id, _, _ := strings.Cut(name, ".")
		if from, _, _ := strings.Cut(node, "."); !r.behind(r.nodes[id])[from] {
			continue
		}
		destination, isReached := Destination{Output: name, Rows: []int{}, Drops: []Drop{}}, true
		err := func() (err error) {
			defer catch(&err)
			stages := upstream(r.stage(r.compared(name)))
			if isReached = slices.Contains(stages, start); isReached {
				fate := followRow(stages, start, row-1)
				destination.Rows, destination.Drops, destination.Problem = fate.Rows, fate.Drops, r.unwritten(name)
			}
			return nil
		}()
		if err != nil {
			destination.Problem = err.Error()
		}
		if isReached {
			destinations = append(destinations, destination)
		}
	}
	return destinations, r.scope.Ctx.Err()
}

// upstream returns a stage and those that its rows come from, each after its own inputs.
func upstream(target *lineage.Stage) (order []*lineage.Stage) {
	seen := map[*lineage.Stage]bool{}
	var visit func(*lineage.Stage)
	visit = func(s *lineage.Stage) {
		if !seen[s] {
			seen[s] = true
			for _, l := range s.Links {
				visit(l.From)
			}
			order = append(order, s)
		}
	}
	visit(target)
	return order
}

func followRow(stages []*lineage.Stage, source *lineage.Stage, row int) Fate {
	fate := Fate{Source: source.Node, Origin: source.OriginOf(row), Rows: []int{}, Drops: []Drop{}}
	carriers := map[*lineage.Stage][]int{source: {row}} // the rows that it is part of, in order
	for _, s := range stages {
		for _, l := range s.Links {
			if arriving := carriers[l.From]; len(arriving) > 0 {
				carried := l.Carrying(arriving)
				if carriers[s] = slices.Compact(slices.Sorted(slices.Values(append(carriers[s], carried...)))); len(carried) == 0 {
					fate.Drops = append(fate.Drops, drop(s, l, arriving[0]))
				}
			}
		}
	}
	for _, row := range carriers[stages[len(stages)-1]] {
		fate.Rows = append(fate.Rows, row+1)
	}
	return fate
}

func drop(s *lineage.Stage, from lineage.Link, row int) Drop {
	drop := Drop{Node: s.Node, At: s.At, Hidden: s.Hides, Text: "dropped by " + s.What}
	if s.Hides {
		drop.Text = s.What + " makes new rows, and does not say from which"
	} else if s.Dropped != nil {
		drop.Text += ": " + cmp.Or(s.Dropped(from, row), "it matched nothing")
	}
	return drop
}
