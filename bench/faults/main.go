//go:build linux

// Command faults breaks one thing during each run of a real daemon or weft run, checks what is left, and exits with 1 on any
// breach. docs/figures.md explains it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// campaign is a seeded series of faults, dealt out to sites that work side by side.
type campaign struct {
	weft         string
	seed         uint64
	count, sites int
	kinds        []string
}

func main() {
	var c campaign
	flag.StringVar(&c.weft, "weft", "./weft", "the weft `BINARY`")
	flag.Uint64Var(&c.seed, "seed", 1, "decides the faults")
	flag.IntVar(&c.count, "count", 500, "how many faults")
	flag.IntVar(&c.sites, "sites", 6, "how many installations work at once; they take turns at SQLite, weft run and Postgres, and every second one commits together")
	only := flag.String("only", strings.Join(kinds, ","), "the kinds of fault; disk needs the right to mount")
	flag.Parse()
	c.kinds = strings.Split(*only, ",")
	var err error
	if c.weft, err = filepath.Abs(c.weft); err != nil || c.count < 1 || c.sites < 1 ||
		slices.ContainsFunc(c.kinds, func(kind string) bool { return !slices.Contains(kinds, kind) }) {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	outcomes, err := c.carryOut(ctx)
	stop()
	if breaches := report(os.Stdout, c.kinds, outcomes); err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		os.Exit(1)
	} else if breaches > 0 {
		os.Exit(1)
	}
}

// carryOut's error means that a site could not go on, or did not recover.
func (c campaign) carryOut(ctx context.Context) ([]outcome, error) {
	outcomes, failures := make([][]outcome, c.sites), make([]error, c.sites)
	var all sync.WaitGroup
	for i, faults := range c.plan() {
		all.Go(func() {
			s, err := newSite(ctx, c.weft, setupOf(i), slices.Contains(c.kinds, fillDisk))
			if err == nil {
				outcomes[i], err = s.endure(ctx, faults)
			}
			s.close(err != nil || slices.ContainsFunc(outcomes[i], func(o outcome) bool { return o.breach != nil }))
			failures[i] = err
		})
	}
	all.Wait()
	return slices.Concat(outcomes...), errors.Join(failures...)
}
