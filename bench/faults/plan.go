//go:build linux

package main

import "math/rand/v2"

const (
	killDaemon    = "daemon"
	killWorker    = "worker"
	killPlugin    = "plugin"
	crashDatabase = "database"
	fillDisk      = "disk"
	truncateInput = "truncate"
	rewriteInput  = "rewrite"
	replaceInput  = "replace"
)

var kinds = []string{killDaemon, killWorker, killPlugin, crashDatabase, fillDisk, truncateInput, rewriteInput, replaceInput}

type fault struct {
	number int
	kind   string
	format string  // of the input
	moment float64 // how far into the run, from 0 to 1
	choice float64 // which plugin, or where to cut, from 0 to 1
}

func (f fault) hitsInput() bool {
	return f.kind == truncateInput || f.kind == rewriteInput || f.kind == replaceInput
}

// plan gives each site its faults. The kinds come equally often, in any order.
func (c campaign) plan() [][]fault {
	random, faults := rand.New(rand.NewPCG(c.seed, 0)), make([][]fault, c.sites)
	for number, drawn := range random.Perm(c.count) {
		faults[number%c.sites] = append(faults[number%c.sites], fault{
			number: number + 1, kind: c.kinds[drawn%len(c.kinds)], format: []string{"csv", "jsonl"}[random.IntN(2)],
			moment: random.Float64(), choice: random.Float64(),
		})
	}
	return faults
}
