//go:build linux

// Package rig starts real daemons and watches their processes, for the drivers in bench. It needs Linux, for /proc.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// Daemon is one weft serve process.
type Daemon struct {
	*exec.Cmd
	log   string
	ended chan struct{}
}

// LogLine is a line of a daemon's log.
type LogLine struct {
	Time                 time.Time
	Level, Msg, Run, URL string
	Attempt              json.Number
}

// ErrEnded means that a daemon is gone though nobody ended it.
var ErrEnded = errors.New("the daemon ended by itself")

// Serve starts a weft serve command on a free port, and waits until it has loaded the workflows. Its log goes to the
// command's folder. A daemon that was started is returned even with an error.
func Serve(ctx context.Context, command *exec.Cmd) (*Daemon, error) {
	log, err := os.CreateTemp(command.Dir, "daemon*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	d := &Daemon{Cmd: command, log: log.Name(), ended: make(chan struct{})}
	d.Args = append(d.Args, "--listen", "127.0.0.1:0", "--log", "json")
	d.Stderr, d.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := d.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = d.Wait() // ProcessState has it
		close(d.ended)
	}()
	err = Await(ctx, "the daemon to serve", time.Minute, func() (bool, error) { return d.HasEnded() || d.Said("serving") != nil, nil })
	if err == nil && d.HasEnded() {
		err = ErrEnded
	}
	return d, err
}

// HasEnded reports whether the process is gone.
func (d *Daemon) HasEnded() bool {
	select {
	case <-d.ended:
		return true
	default:
		return false
	}
}

// Lines returns its log so far.
func (d *Daemon) Lines() (lines []LogLine) {
	text, _ := os.ReadFile(d.log)
	for encoded := range bytes.Lines(text) {
		if line := (LogLine{}); json.Unmarshal(encoded, &line) == nil {
			lines = append(lines, line)
		}
	}
	return lines
}

// Said returns the first line with that message, or nil.
func (d *Daemon) Said(message string) *LogLine {
	lines := d.Lines()
	if i := slices.IndexFunc(lines, func(line LogLine) bool { return line.Msg == message }); i >= 0 {
		return &lines[i]
	}
	return nil
}

// Kill ends it outright, and waits until it is gone.
func (d *Daemon) Kill() {
	_ = d.Process.Kill() // it may have ended
	<-d.ended
}

// Stop asks the daemon to drain, and fails unless it ends well.
func (d *Daemon) Stop(ctx context.Context) error {
	if err := d.Process.Signal(syscall.SIGTERM); err != nil {
		return ErrEnded
	}
	if err := Await(ctx, "the daemon to stop", 45*time.Second, func() (bool, error) { return d.HasEnded(), nil }); err != nil {
		return err
	}
	if !d.ProcessState.Success() {
		return fmt.Errorf("the daemon stopped with %s", d.ProcessState)
	}
	return nil
}

// Freeze stops the daemon for a while. With its workers and plugins too, it is as if the machine stood still.
func (d *Daemon) Freeze(ctx context.Context, length time.Duration, withPlugins bool) error {
	if err := d.Process.Signal(syscall.SIGSTOP); err != nil {
		return ErrEnded
	}
	var plugins []*os.Process
	if withPlugins {
		for _, pid := range slices.Concat(Children(d.Process.Pid), Plugins(d.Process.Pid)) {
			plugin, _ := os.FindProcess(pid) // it never fails on Linux
			defer plugin.Release()           //nolint:errcheck // nor does this
			if plugin.Signal(syscall.SIGSTOP) == nil {
				plugins = append(plugins, plugin)
			}
		}
	}
	err := Sleep(ctx, length)
	for _, plugin := range plugins {
		_ = plugin.Signal(syscall.SIGCONT) // it may have been ending
	}
	return errors.Join(err, d.Process.Signal(syscall.SIGCONT))
}
