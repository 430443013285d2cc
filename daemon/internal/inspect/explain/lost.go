package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	target := r.target(node)
	fates.Problem = r.unwritten(node)
	var sources []string
	var unfit []error
	stages := upstream(target)
	for _, s := range stages {
		if !s.isSource {
			continue
		}
		rows, err := r.matching(s, test)
		if errors.As(err, new(malformed)) {
			return fates, err
		} else if err != nil {
			unfit = append(unfit, fmt.Errorf("%s: %w", s.node, err))
			continue
		}
		sources, fates.Matched = append(sources, s.node), fates.Matched+len(rows)
		for _, row := range rows[:min(len(rows), max(mostCauses-len(fates.Rows), 0))] {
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

// upstream returns a stage and those that its rows come from, each after its own inputs.
func upstream(target *stage) (order []*stage) {
	seen := map[*stage]bool{}
	var visit func(*stage)
	visit = func(s *stage) {
		if !seen[s] {
			seen[s] = true
			for _, l := range s.links {
				visit(l.from)
			}
			order = append(order, s)
		}
	}
	visit(target)
	return order
}

func followRow(stages []*stage, source *stage, row int) Fate {
	fate := Fate{Source: source.node, Origin: source.originOf(row), Rows: []int{}, Drops: []Drop{}}
	carriers := map[*stage][]int{source: {row}} // the rows that it is part of, in order
	for _, s := range stages {
		for _, l := range s.links {
			if arriving := carriers[l.from]; len(arriving) > 0 {
				carried := l.carrying(arriving, s.Len())
				if carriers[s] = slices.Compact(slices.Sorted(slices.Values(append(carriers[s], carried...)))); len(carried) == 0 {
					fate.Drops = append(fate.Drops, s.drop(l, arriving[0]))
				}
			}
		}
	}
	for _, row := range carriers[stages[len(stages)-1]] {
		fate.Rows = append(fate.Rows, row+1)
	}
	return fate
}

// carrying returns those of a stage's rows that come from any of some rows of the input.
func (l link) carrying(arriving []int, count int) (rows []int) {
	if l.rows == nil && l.members == nil {
		return arriving
	}
	isArriving := func(row int) bool { _, found := slices.BinarySearch(arriving, row); return found }
	for row := range count {
		if (l.members == nil && isArriving(l.row(row))) || (l.members != nil && slices.ContainsFunc(l.rowsOf(row), isArriving)) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (s *stage) drop(from link, row int) Drop {
	drop := Drop{Node: s.node, At: s.at, Hidden: s.hides, Text: "dropped by " + s.what}
	if s.hides {
		drop.Text = s.what + " makes new rows, and does not say from which"
	} else if s.dropped != nil {
		drop.Text += ": " + cmp.Or(s.dropped(from, row), "it matched nothing")
	}
	return drop
}
