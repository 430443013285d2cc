package script

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk"
)

const (
	defaultCallLimit = 5 * time.Minute
	maxCallDepth     = 10_000
	// Recursion within goja itself, as in JSON.stringify of a very deep value, would end the process at 1 GB.
	maxStackBytes = 128 << 20
	// So far past its limit, a script is stopped without waiting for the collector.
	mostGarbage   = 512 << 20
	watchInterval = 10 * time.Millisecond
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
			if stop = j.memory.check(); j.longestCall(calls) > defaultCallLimit && j.op.Info().Timeout == 0 {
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
		if stop.Message += " inside a built-in function"; stop.Code == codeTimeout {
			stop.Message += ", such as a regular expression"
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

// explain words an error of goja's with the script's own lines.
func (s *session) explain(err error) error {
	if interrupted, ok := errors.AsType[*goja.InterruptedError](err); ok {
		return s.stoppedBy(interrupted.Unwrap(), s.program.locateStack(interrupted.Stack()))
	}
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return s.failure(tooDeep, overflow.Stack())
	}
	if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		if s.aborted != nil { // nothing caught it, so the interrupt was never reached
			return s.stoppedBy(s.aborted, s.program.locateStack(thrown.Stack()))
		}
		return s.failure(s.describe(thrown.Value()), thrown.Stack())
	}
	return err
}

func (s *session) stoppedBy(cause error, stack []position) error {
	if stop, ok := errors.AsType[*sdk.Failure](cause); ok {
		return s.program.failure(stop.Code, stop.Message, stack)
	}
	return cause
}

func (s *session) failure(message string, stack []goja.StackFrame) error {
	if s.current != nil {
		message = fmt.Sprintf("row %d: %s", s.rowNumber, message)
	}
	return s.program.failure(codeScript, message, s.program.locateStack(stack))
}

// memoryWatch measures the process, which runs one script and nothing else.
type memoryWatch struct {
	limit    sdk.ByteSize
	baseline uint64
	samples  []metrics.Sample
}

func newMemoryWatch(limit sdk.ByteSize) *memoryWatch {
	w := &memoryWatch{limit: limit, samples: []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
	}}
	metrics.Read(w.samples)
	w.baseline = w.samples[1].Value.Uint64()
	return w
}

// ceiling is where the collector works hard, so that garbage is not mistaken for use.
func (w *memoryWatch) ceiling() uint64 {
	const runtimeOverhead = 16 << 20
	return w.baseline + uint64(w.limit+w.limit/4) + runtimeOverhead
}

func (w *memoryWatch) check() *sdk.Failure {
	metrics.Read(w.samples)
	live, allocated, stacks := w.samples[0].Value.Uint64(), w.samples[1].Value.Uint64(), w.samples[2].Value.Uint64()
	switch {
	case stacks > maxStackBytes:
		return sdk.Failf(codeScript, tooDeep)
	case allocated > 2*w.ceiling()+mostGarbage:
		return w.exceeded()
	case (live > w.baseline+uint64(w.limit) || allocated > 2*w.ceiling()) && w.retained() > w.baseline+uint64(w.limit):
		return w.exceeded()
	}
	return nil
}

// retained is the least that the process can be holding. The collector counts all that is made while it runs as live,
// garbage too, so that is taken off.
func (w *memoryWatch) retained() uint64 {
	before := w.samples[3].Value.Uint64()
	runtime.GC()
	metrics.Read(w.samples)
	live := w.samples[0].Value.Uint64()
	return live - min(live, w.samples[3].Value.Uint64()-before)
}

func (w *memoryWatch) exceeded() *sdk.Failure {
	return sdk.Failf(codeMemoryLimit, "the script needs more than its memoryLimit of %s", w.limit)
}
