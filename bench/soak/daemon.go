//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// daemon is one weft serve process.
type daemon struct {
	*exec.Cmd
	log   string
	ended chan struct{}
	hits  []hit
}

type logLine struct {
	Time                 time.Time
	Level, Msg, Run, URL string
	Attempt              json.Number
}

var errEnded = errors.New("the daemon ended by itself")

// serve starts a daemon, and waits until it has loaded the workflows.
func (s *site) serve(ctx context.Context, workers int) (*daemon, error) {
	log, err := os.CreateTemp(s.folder, "daemon*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	d := &daemon{log: log.Name(), ended: make(chan struct{})}
	d.Cmd = s.command("serve", "--listen", "127.0.0.1:0", "--log", "json", "--workers", strconv.Itoa(workers))
	d.Stderr, d.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := d.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = d.Wait() // ProcessState has it
		close(d.ended)
	}()
	s.mu.Lock()
	s.daemons = append(s.daemons, d)
	s.mu.Unlock()
	err = await(ctx, "the daemon to serve", time.Minute, func() (bool, error) { return d.hasEnded() || d.said("serving") != nil, nil })
	if err == nil && d.hasEnded() {
		err = errEnded
	}
	return d, err
}

func (d *daemon) hasEnded() bool {
	select {
	case <-d.ended:
		return true
	default:
		return false
	}
}

func (d *daemon) lines() (lines []logLine) {
	text, _ := os.ReadFile(d.log)
	for encoded := range bytes.Lines(text) {
		if line := (logLine{}); json.Unmarshal(encoded, &line) == nil {
			lines = append(lines, line)
		}
	}
	return lines
}

func (d *daemon) said(message string) *logLine {
	lines := d.lines()
	if i := slices.IndexFunc(lines, func(line logLine) bool { return line.Msg == message }); i >= 0 {
		return &lines[i]
	}
	return nil
}

func (d *daemon) kill() {
	_ = d.Process.Kill() // it may have ended
	<-d.ended
}

// stop asks the daemon to drain, and fails unless it ends well.
func (d *daemon) stop(ctx context.Context) error {
	if err := d.Process.Signal(syscall.SIGTERM); err != nil {
		return errEnded
	}
	if err := await(ctx, "the daemon to stop", 45*time.Second, func() (bool, error) { return d.hasEnded(), nil }); err != nil {
		return err
	}
	if !d.ProcessState.Success() {
		return fmt.Errorf("the daemon stopped with %s", d.ProcessState)
	}
	return nil
}

// freeze stops the daemon for a while. With its plugins too, it is as if the machine stood still.
func (d *daemon) freeze(ctx context.Context, length time.Duration, withPlugins bool) error {
	if err := d.Process.Signal(syscall.SIGSTOP); err != nil {
		return errEnded
	}
	var plugins []*os.Process
	if withPlugins {
		for _, pid := range children(d.Process.Pid) {
			plugin, _ := os.FindProcess(pid) // it never fails on Linux
			defer plugin.Release()           //nolint:errcheck // nor does this
			if plugin.Signal(syscall.SIGSTOP) == nil {
				plugins = append(plugins, plugin)
			}
		}
	}
	err := sleep(ctx, length)
	for _, plugin := range plugins {
		_ = plugin.Signal(syscall.SIGCONT) // it may have been ending
	}
	return errors.Join(err, d.Process.Signal(syscall.SIGCONT))
}
