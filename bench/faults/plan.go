//go:build linux

package main

import (
	"math/rand/v2"
	"slices"
)

const (
	killDaemon    = "daemon"
	killCommand   = "command"
	killSessions  = "sftp"
	killWorker    = "worker"
	killPlugin    = "plugin"
	crashDatabase = "database"
	fillDisk      = "disk"
	truncateInput = "truncate"
	rewriteInput  = "rewrite"
	replaceInput  = "replace"
)

var kinds = []string{killDaemon, killWorker, killCommand, killPlugin, killSessions, crashDatabase, fillDisk, truncateInput, rewriteInput, replaceInput}

type fault struct {
	number    int
	kind      string
	format    string  // of the input
	moment    float64 // how far into the run, from 0 to 1
	byCommand bool    // or else by a daemon
	choice    float64 // which plugin, or where to cut, from 0 to 1
}

func (f fault) hitsInput() bool {
	return f.kind == truncateInput || f.kind == rewriteInput || f.kind == replaceInput
}

// setupOf goes through every setup in six sites.
func setupOf(site int) setup {
	return setup{store: []string{"sqlite", "", "postgres"}[site%3], commitsTogether: site%2 == 1}
}

// plan gives each site its faults. The kinds that a site can have come equally often, in any order.
func (c campaign) plan() [][]fault {
	random, faults := rand.New(rand.NewPCG(c.seed, 0)), make([][]fault, c.sites)
	for site := range faults {
		byCommand, formats, impossible := setupOf(site).store == "", []string{"csv", "jsonl"}, []string{killCommand}
		if byCommand {
			formats, impossible = formats[:1], []string{killDaemon, killWorker}
		}
		kinds := slices.DeleteFunc(slices.Clone(c.kinds), func(kind string) bool { return slices.Contains(impossible, kind) })
		if len(kinds) == 0 {
			continue
		}
		for i, drawn := range random.Perm((c.count + c.sites - 1 - site) / c.sites) {
			faults[site] = append(faults[site], fault{
				number: i*c.sites + site + 1, kind: kinds[drawn%len(kinds)], format: formats[random.IntN(len(formats))],
				moment: random.Float64(), choice: random.Float64(), byCommand: byCommand,
			})
		}
	}
	return faults
}
