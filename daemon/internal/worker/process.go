package worker

import (
	"context"
	"fmt"
	"io"
	"net/rpc"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/sdk"
)

const (
	memoryInterval = 25 * time.Millisecond
	// stopTime is how long a worker has to stop before it is killed. The daemon waits ten seconds for its last runs.
	stopTime = 8 * time.Second
)

// Failure is the end of a worker before that of its task.
type Failure struct {
	Code, Message string
	begun         bool // the worker had taken the task
}

func (f *Failure) Error() string { return f.Message }

// process is one worker, as the daemon sees it. It does one task at a time.
type process struct {
	cmd       *exec.Cmd
	input     io.Closer
	host      *host
	tasks     int
	idleTimer *time.Timer
}

// pipes are the two halves of a connection.
type pipes struct {
	io.Reader
	io.WriteCloser
}

func start() (*process, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: program, Args: []string{os.Args[0], Argument}, Stderr: os.Stderr, SysProcAttr: childAttributes()}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	h := &host{tasks: make(chan *assignment), exited: make(chan struct{})}
	server := rpc.NewServer()
	if err := server.RegisterName(hostName, h); err != nil {
		return nil, err
	}
	started := make(chan error)
	go func() {
		// Linux ends a child with the thread that started it, not the process, so that thread is kept alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err != nil {
			return
		}
		go server.ServeConn(pipes{output, input})
		err = cmd.Wait()
		close(h.exited)
		if err != nil {
			pluginhost.Sweep() // for the sockets of its plugins
		}
	}()
	return &process{cmd: cmd, input: input, host: h}, <-started
}

// do returns once the worker has handed in its result or is gone. The end of ctx asks it to stop.
func (p *process) do(ctx context.Context, task Task, hooks Hooks) (Result, error) {
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	p.tasks++
	task.Number = p.tasks
	a := &assignment{ctx: ctx, task: task, hooks: hooks, result: make(chan Result, 1)}
	watch := time.NewTicker(memoryInterval)
	defer watch.Stop()
	offer, stopping := p.host.tasks, ctx.Done()
	var overdue <-chan time.Time
	for {
		select {
		case offer <- a:
			offer = nil
		case result := <-a.result:
			return result, nil
		case <-stopping:
			stopping, overdue = nil, time.After(stopTime)
		case <-overdue:
			p.kill()
			return Result{}, &Failure{store.CodeWorkerCrashed, "its process did not stop when it was asked to, and was killed", true}
		case <-watch.C:
			if sdk.ByteSize(residentBytes(p.cmd.Process.Pid)) > task.MemoryLimit {
				p.kill()
				return Result{}, &Failure{store.CodeOutOfMemory, fmt.Sprintf(
					"its process took more than %s of memory, and was killed; have it hold less at once, or raise memoryLimit in the daemon's config", task.MemoryLimit), true}
			}
		case <-p.host.exited:
			if len(a.result) > 0 {
				return <-a.result, nil
			}
			return Result{}, &Failure{store.CodeWorkerCrashed, fmt.Sprintf(
				"its process ended before it was done (%s); if nobody killed it, the system may have run out of memory", p.cmd.ProcessState), a.begun.Load()}
		}
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may be gone already
	<-p.host.exited
}

// end lets a worker that has no task clear up, and waits until it is gone.
func (p *process) end() {
	_ = p.input.Close() // it may be gone already
	select {
	case <-p.host.exited:
	case <-time.After(stopTime):
		p.kill()
	}
}
