package worker

import (
	"context"
	"errors"
	"net/rpc"
	"os"
	"runtime/debug"
	"slices"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// Serve makes this process a worker with weft's own node types, until the daemon lets it go.
func Serve(own []sdk.NodeType) {
	markAsWorker()
	daemon := rpc.NewClient(pipes{os.Stdin, os.Stdout})
	// Plugins inherit the standard input, and neither their reads nor a stray print may garble a call.
	os.Stdin, _ = os.Open(os.DevNull) // if nil, theirs is closed
	os.Stdout = os.Stderr
	var kept []*explain.Run
	defer func() { closeAll(kept) }()
	for {
		j := &job{daemon: daemon, own: own}
		if daemon.Call(hostName+".Next", none{}, &j.Task) != nil || tell(j, "Begin", true) != nil {
			return
		}
		if os.Getenv("GOMEMLIMIT") == "" {
			debug.SetMemoryLimit(int64(j.MemoryLimit) / 10 * 9) // so that it is never killed for its garbage
		}
		var result Result
		ctx := j.begin()
		if j.Run != nil {
			result = j.run(ctx)
		} else {
			result, kept = j.answer(ctx, kept)
		}
		j.stop(nil)
		if tell(j, "Finish", result) != nil {
			return
		}
		if len(j.Subjects) > 0 && j.Keep {
			debug.FreeOSMemory() // it may now wait for minutes
		}
	}
}

// job is a task, as the worker sees it.
type job struct {
	Task
	daemon *rpc.Client
	own    []sdk.NodeType
	stop   context.CancelCauseFunc
}

// begin returns a context that ends when the daemon asks the task to stop.
func (j *job) begin() (ctx context.Context) {
	ctx, j.stop = context.WithCancelCause(context.Background())
	go func() {
		var verdict Verdict
		err := j.daemon.Call(hostName+".AwaitStop", Call[bool]{Task: j.Number}, &verdict)
		if err != nil && ctx.Err() == nil {
			os.Exit(1) // the daemon is gone
		}
		j.obey(verdict)
	}()
	return ctx
}

func (j *job) obey(verdict Verdict) {
	switch verdict.Stop {
	case "":
	case context.Canceled.Error():
		j.stop(nil)
	default:
		j.stop(errors.New(verdict.Stop))
	}
}

func tell[T any](j *job, method string, body T) error {
	return j.daemon.Call(hostName+"."+method, Call[T]{j.Number, body}, &none{})
}

// request asks for something that the daemon may refuse.
func request[T any](ctx context.Context, j *job, method string, body T) error {
	verdict := new(Verdict)
	return requestInto(ctx, j, method, body, verdict, verdict)
}

// requestInto is request for a reply that has more than its verdict.
func requestInto[T any](ctx context.Context, j *job, method string, body T, reply any, verdict *Verdict) error {
	select {
	case call := <-j.daemon.Go(hostName+"."+method, Call[T]{j.Number, body}, reply, make(chan *rpc.Call, 1)).Done:
		if call.Error != nil {
			return call.Error
		}
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	j.obey(*verdict) // first, so that the node fails as cancelled and not as refused
	if verdict.Refusal != "" {
		return errors.New(verdict.Refusal)
	}
	return nil
}

func (j *job) load(w *Workflow) (*workflow.Workflow, workflow.Findings) {
	return workflow.Load(w.Path, []byte(w.Text), j.options(w))
}

func (j *job) options(w *Workflow) workflow.Options {
	types := slices.Clone(j.own)
	for _, plugin := range j.Plugins.Value {
		types = append(types, plugin.Types()...)
	}
	return w.Options(types, workflow.Secrets{Folder: j.Secrets})
}

// Options returns those to load the text with.
func (w *Workflow) Options(types []sdk.NodeType, secrets workflow.Secrets) workflow.Options {
	return workflow.Options{
		Types: types, Secrets: secrets, Only: w.Only, Params: w.Params, Defaults: w.Defaults, Untrusted: w.Untrusted, TriggerRows: w.Rows,
		Name: w.Name, Root: w.Root, Env: w.Env, Invocation: w.Invocation,
		RunID: w.RunID, ScheduledAt: w.ScheduledAt, StartedAt: w.StartedAt, LastSuccessAt: w.Carried.Value.LastSuccessAt,
	}
}
