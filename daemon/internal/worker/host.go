package worker

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
)

const hostName = "Daemon"

// assignment is a task that has been offered to a worker.
type assignment struct {
	ctx    context.Context
	task   Task
	hooks  Hooks
	begun  atomic.Bool
	result chan Result
}

// host answers the calls of one worker.
type host struct {
	tasks   chan *assignment
	exited  chan struct{}
	current atomic.Pointer[assignment]
}

// Call has the number of its task, so that one which comes late is not taken for the next task's.
type Call[T any] struct {
	Task int
	Body T
}

type none = struct{}

var errLate = errors.New("the task is over")

func (h *host) with(task int, do func(*assignment)) error {
	a := h.current.Load()
	if a == nil || a.task.Number != task {
		return errLate
	}
	do(a)
	return nil
}

// Next waits for a task.
func (h *host) Next(_ none, task *Task) error {
	select {
	case a := <-h.tasks:
		h.current.Store(a)
		*task = a.task
		return nil
	case <-h.exited:
		return errLate
	}
}

// Begin comes before any work, so a task that a worker has not begun can be given to another.
func (h *host) Begin(call Call[bool], _ *none) error {
	return h.with(call.Task, func(a *assignment) { a.begun.Store(true) })
}

// AwaitStop waits until the task is to stop, or is over.
func (h *host) AwaitStop(call Call[bool], verdict *Verdict) error {
	return h.with(call.Task, func(a *assignment) {
		<-a.ctx.Done()
		*verdict = a.verdict(nil)
	})
}

func (h *host) Log(call Call[logline.Line], _ *none) error {
	return h.with(call.Task, func(a *assignment) { call.Body.Log(a.hooks.Log) })
}

func (h *host) Watch(call Call[AsJSON[[]engine.Progress]], _ *none) error {
	return h.with(call.Task, func(a *assignment) { a.hooks.Watch(call.Body.Value) })
}

func (h *host) Permit(call Call[PermitRequest], verdict *Verdict) error {
	return h.with(call.Task, func(a *assignment) { *verdict = a.verdict(a.hooks.Permit(a.ctx, call.Body.Node, call.Body.Effect)) })
}

func (h *host) HandOver(call Call[AsJSON[carry.Handover]], verdict *Verdict) error {
	return h.with(call.Task, func(a *assignment) { *verdict = a.verdict(a.hooks.Handover(a.ctx, call.Body.Value)) })
}

func (h *host) Spread(call Call[workflow.Spread], reply *SpreadReply) error {
	return h.with(call.Task, func(a *assignment) {
		runs, err := a.hooks.Spread(a.ctx, call.Body)
		*reply = SpreadReply{a.verdict(err), runs}
	})
}

func (h *host) Finish(call Call[Result], _ *none) error {
	return h.with(call.Task, func(a *assignment) {
		h.current.Store(nil)
		a.result <- call.Body
	})
}

func (a *assignment) verdict(refusal error) (v Verdict) {
	if refusal != nil {
		v.Refusal = refusal.Error()
	}
	if cause := context.Cause(a.ctx); cause != nil {
		v.Stop = cause.Error()
	}
	return v
}
