//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// byCommand makes each run with weft run, as cron would. Its input is always CSV, since each --param has its own state.
type byCommand struct {
	site    *site
	command *exec.Cmd
	started int64
	ended   chan struct{}
	result  run // set before ended is closed
}

func (c *byCommand) prepare(context.Context) error { return nil }
func (c *byCommand) stop(context.Context) error    { return nil }

func (c *byCommand) start(context.Context, string) error {
	var report, log bytes.Buffer
	command := c.site.command("run", workflowFile, "--json", "--memory", memory)
	command.Stdout, command.Stderr = &report, &log
	if err := command.Start(); err != nil {
		return err
	}
	c.command, c.started, c.ended = command, time.Now().UnixMilli(), make(chan struct{})
	go func() {
		_ = command.Wait() // ProcessState has it
		c.result = resultOf(command.ProcessState, report.Bytes(), log.String())
		c.result.started, c.result.ended = c.started, time.Now().UnixMilli()
		close(c.ended)
	}()
	return nil
}

// resultOf takes the whole log for the message, since it is all that cron would mail.
func resultOf(exit *os.ProcessState, printed []byte, log string) run {
	if exit.Success() {
		return run{status: "succeeded"}
	} else if !exit.Exited() {
		return run{status: killed}
	}
	var report struct {
		Nodes map[string]struct{ Error struct{ Code, Cause string } }
	}
	r := run{status: "failed", code: "io", message: log}
	_ = json.Unmarshal(printed, &report) // a run that cannot save its state prints none
	for _, id := range slices.Sorted(maps.Keys(report.Nodes)) {
		if failure := report.Nodes[id].Error; failure.Cause == id {
			r.code = failure.Code
		}
	}
	return r
}

func (c *byCommand) latest() (run, error) {
	select {
	case <-c.ended:
		return c.result, nil
	default:
		return run{started: c.started}, nil
	}
}

func (c *byCommand) process() int {
	if r, _ := c.latest(); r.hasEnded() {
		return 0
	}
	return c.command.Process.Pid
}

func (c *byCommand) kill() {
	if c.command != nil {
		_ = c.command.Process.Kill() // it may have ended
		<-c.ended
	}
}

type stateFile struct{ State, Handover json.RawMessage }

func (c *byCommand) read() (kept stateFile, _ error) {
	paths, _ := filepath.Glob(c.site.path("disk/state/sync.toml/*.state"))
	if len(paths) != 1 {
		return kept, fmt.Errorf("the files of state are %v", paths)
	}
	text, err := os.ReadFile(paths[0])
	if err == nil {
		err = json.Unmarshal(text, &kept)
	}
	return kept, err
}

func (c *byCommand) state() ([]byte, error) {
	kept, err := c.read()
	return kept.State, err
}

func (c *byCommand) isHeld(context.Context) (bool, error) {
	kept, err := c.read()
	return kept.Handover != nil, err
}

func (c *byCommand) release(_ context.Context, rows string) error {
	if output, err := c.site.command("release", workflowFile, "--"+rows).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}
