//go:build linux

// Command soak drives real daemons through faults or load, checks what they did, and exits with 1 on any breach.
// docs/figures.md explains it. It needs Linux, for what /proc tells of a process.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/weft/weft/bench/internal/rig"
)

var (
	weft     = flag.String("weft", "./weft", "the weft `BINARY`")
	store    = flag.String("store", "postgres", "postgres or sqlite")
	duration = flag.Duration("duration", 0, "how long the faults go on (default 90s), or idle and start each measure (default 60s)")
	seed     = flag.Uint64("seed", 1, "decides the faults")
	only     = flag.String("only", "idle,start,flat,rate", "the parts of load to run")
)

// trial is one experiment. Its error means that it could not be carried out, unlike a breach that it found.
type trial func(context.Context, *site) error

func main() {
	trials, err := chooseTrials()
	if err != nil {
		fmt.Fprintf(os.Stderr, "soak: %v\nusage: soak faults|load [flags]\n", err)
		flag.PrintDefaults()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	passed := true
	for _, try := range trials {
		passed = ctx.Err() == nil && carryOut(ctx, try) && passed
	}
	stop()
	if !passed {
		os.Exit(1)
	}
}

func chooseTrials() (trials []trial, err error) {
	if len(os.Args) < 2 {
		return nil, errors.New("say what to do")
	}
	_ = flag.CommandLine.Parse(os.Args[2:]) // it exits on a mistake
	if *store != "postgres" && *store != "sqlite" {
		return nil, fmt.Errorf("there is no store %q", *store)
	}
	if *weft, err = filepath.Abs(*weft); err != nil {
		return nil, err
	}
	if os.Args[1] == "faults" {
		return []trial{faults}, nil
	} else if os.Args[1] != "load" {
		return nil, fmt.Errorf("there is no trial %q", os.Args[1])
	}
	parts := map[string]trial{"idle": idle, "start": startDelay, "flat": flat, "rate": rate}
	for name := range strings.SplitSeq(*only, ",") {
		if parts[name] == nil {
			return nil, fmt.Errorf("load has no part %q", name)
		}
		trials = append(trials, parts[name])
	}
	return trials, nil
}

func carryOut(ctx context.Context, try trial) (passed bool) {
	s, err := newSite()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		return false
	}
	defer s.close()
	before := rig.LoadAverage()
	err = try(ctx, s)
	s.require(err == nil, "the trial did not finish: %v", err)
	fmt.Printf("the load average went from %s to %s\n\n", before, rig.LoadAverage())
	return !s.breached.Load()
}
