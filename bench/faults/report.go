//go:build linux

package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

type tally struct {
	faults, landed, failed, restarted, held, breaches int
	codes                                             map[string]int
}

func count(outcomes []outcome, kind string) tally {
	t := tally{codes: map[string]int{}}
	add := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, o := range outcomes {
		if kind != o.kind && kind != "all" && (kind != "by weft run" || !o.byCommand) {
			continue
		}
		t.faults++
		add(&t.landed, o.landed)
		add(&t.failed, o.status != "succeeded")
		add(&t.restarted, o.attempts > 1)
		add(&t.held, o.wasHeld)
		add(&t.breaches, o.breach != nil)
		if o.code != "" {
			t.codes[o.code]++
		}
	}
	return t
}

// report prints a line for each kind, and returns the number of breaches.
func report(out io.Writer, kinds []string, outcomes []outcome) int {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "KIND\tFAULTS\tDURING A RUN\tFAILED IT\tRESTARTED IT\tHELD IT\tBREACHES\tCODES")
	for _, kind := range append(kinds[:len(kinds):len(kinds)], "by weft run", "all") {
		t := count(outcomes, kind)
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%v\n", kind, t.faults, t.landed, t.failed, t.restarted, t.held, t.breaches, t.codes)
	}
	return count(outcomes, "all").breaches
}
