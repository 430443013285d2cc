package script

import (
	"errors"
	"runtime/debug"
	"time"

	"github.com/weft/weft/sdk"
)

const (
	defaultCallLimit = 5 * time.Minute
	maxCallDepth     = 10_000
	watchInterval    = 10 * time.Millisecond
	// An interrupt waits for native code, such as a runaway regular expression, which is then left to the host to kill.
	interruptGrace = 300 * time.Millisecond

	tooDeep = "the script recursed too deeply; the limit is 10,000 calls"
)

// guard runs the script beside a watch on its time and memory.
func (j *job) guard(run func() error) error {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(j.memory.ceiling())))
	done := make(chan error, 1)
	go func() { done <- surviving(run) }()

	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var stop *sdk.Failure
	for calls := map[*session]call{}; stop == nil; {
		select {
		case err := <-done:
			return err
		case <-j.ctx.Done():
			// weft enforces the node's timeout, and adds this to its own message.
			stop = sdk.Failf(codeTimeout, "the script was stopped")
		case <-ticker.C:
			stop = j.memory.check()
			if j.longestCall(calls) > defaultCallLimit && j.op.Info().Timeout == 0 {
				stop = sdk.Failf(codeTimeout, "one call of the script ran for %s, the default timeout; set timeout on the node to allow more", defaultCallLimit)
			}
		}
	}
	j.interrupt(stop)
	select {
	case err := <-done:
		if located, ok := errors.AsType[*sdk.Failure](err); ok && located.Code == stop.Code {
			return located
		}
	case <-time.After(interruptGrace):
		if stop.Code == codeTimeout {
			stop.Message += " inside a built-in function, such as a regular expression with nested repeats like (a+)+"
		}
	}
	return stop
}

// surviving turns a panic in goja into a failure of the script.
func surviving(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sdk.Failf(codeScript, "the script could not go on: %v", cause)
		}
	}()
	return run()
}

// call is a step that a session was seen to be in, and since when.
type call struct {
	step  uint64
	since time.Time
}

// longestCall updates calls, and returns for how long the oldest has been going on.
func (j *job) longestCall(calls map[*session]call) (longest time.Duration) {
	for _, s := range j.enrolled() {
		if step := s.steps.Load(); step != calls[s].step || step%2 == 0 {
			calls[s] = call{step, time.Now()}
		}
		longest = max(longest, time.Since(calls[s].since))
	}
	return longest
}

// enter and leave bracket the time that the script itself is running, so steps is odd within it.
func (s *session) enter() { s.steps.Add(1) }
func (s *session) leave() { s.steps.Add(1) }
