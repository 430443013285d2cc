//go:build linux

package main

import (
	"context"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

// run is what is known of one. Its times are in Unix milliseconds, and 0 until they have come.
type run struct {
	status, code, message string
	attempts              int
	started, ended        int64
}

// killed is the status of a weft run command that did not live to give one.
const killed = "killed"

func (r run) hasStarted() bool { return r.started > 0 }
func (r run) hasEnded() bool   { return r.ended > 0 }

// runner is what runs a site's workflow: a daemon, or the weft run command.
type runner interface {
	// start begins a run, which reads the input of that format.
	start(ctx context.Context, format string) error
	// latest looks that run up.
	latest() (run, error)
	// process is the id of the daemon or the command, or 0 if there is none.
	process() int
	kill()
	// prepare makes it ready for a run, at first and after kill.
	prepare(ctx context.Context) error
	// state is what the nodes have saved, as JSON.
	state() ([]byte, error)
	isHeld(ctx context.Context) (bool, error)
	// release takes "skip" or "resend".
	release(ctx context.Context, rows string) error
	stop(ctx context.Context) error
}

func (s *site) awaitRun(ctx context.Context, reached func(run) bool) (r run, _ error) {
	err := rig.Await(ctx, "the run", 2*time.Minute, func() (_ bool, err error) {
		r, err = s.runner.latest()
		return reached(r), err
	})
	return r, err
}
