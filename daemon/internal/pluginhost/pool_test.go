package pluginhost

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

const serveProbe = "serve-probe"

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == serveProbe {
		sdk.Serve(probeType())
		return
	}
	m.Run()
}

// probe makes its file to say that it runs, and waits until the file is gone. It gives the id of its process.
type probe struct {
	File string `help:"Its file."`
	Then string `help:"What it does once the file is gone."`
}

func probeType() sdk.NodeType { return sdk.Define[probe](sdk.Spec{Type: "probe", Role: sdk.Source}) }

func (p *probe) Run(ctx context.Context, op sdk.Op) error {
	err := os.WriteFile(p.File, nil, 0o600)
	for ; err == nil; _, err = os.Stat(p.File) {
		if ctx.Err() != nil && p.Then != "ignore" {
			return ctx.Err()
		}
		time.Sleep(5 * time.Millisecond)
	}
	switch p.Then {
	case "panic":
		return web.Concurrently(ctx, 1, 1, func(int) error { panic("in a goroutine") })
	case "exit":
		os.Exit(3)
	}
	return sdk.WriteBatch(op, sdk.Out, table.Record{{Name: "pid", Value: table.IntValue(int64(os.Getpid()))}}.Batch())
}

type inRun struct {
	sdk.Node
	id string
}

func (n inRun) Run(ctx context.Context, op sdk.Op) error { return n.Node.Run(ctx, opInRun{op, n.id}) }

type opInRun struct {
	sdk.Op
	id string
}

func (o opInRun) Info() sdk.Info {
	info := o.Op.Info()
	info.Run.ID = o.id
	return info
}

type runningProbe struct {
	file   string
	cancel func()
	done   chan struct{}
	pid    int
	err    error
}

func startProbe(t *testing.T, pool *Pool, run, then string) *runningProbe {
	ctx, cancel := context.WithCancel(t.Context())
	p := &runningProbe{file: filepath.Join(t.TempDir(), "runs"), cancel: cancel, done: make(chan struct{})}
	typ := Command{Path: os.Args[0], Args: []string{serveProbe}, Pool: pool}.Remote(probeType().Spec)
	remote := typ.New
	typ.New = func(settings []byte) (sdk.Node, error) {
		node, err := remote(settings)
		return inRun{node, run}, err
	}
	go func() {
		defer close(p.done)
		result, err := sdktest.Run(ctx, typ, sdktest.Case{Settings: `{"file": "` + filepath.ToSlash(p.file) + `", "then": "` + then + `"}`})
		if p.err = err; err == nil {
			p.pid = int(result.Out().Column(0).Value(0).Int())
		}
	}()
	for _, err := os.Stat(p.file); err != nil; _, err = os.Stat(p.file) {
		select {
		case <-p.done:
			t.Fatal(p.err)
		case <-time.After(5 * time.Millisecond):
		}
	}
	return p
}

func (p *runningProbe) finish() (pid int, _ error) {
	err := os.Remove(p.file)
	<-p.done
	return p.pid, errors.Join(p.err, err)
}

func (p *runningProbe) succeed(t *testing.T) (pid int) {
	t.Helper()
	pid, err := p.finish()
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func TestOnlyTheNodesOfOneRunShareAProcessAndItEndsWithThem(t *testing.T) {
	t.Parallel()
	pool := new(Pool)
	first, second, stranger := startProbe(t, pool, "a", ""), startProbe(t, pool, "a", ""), startProbe(t, pool, "b", "")
	shared := processOf(t, pool, "a")
	if a, b, c := first.succeed(t), second.succeed(t), stranger.succeed(t); a != b || a == c {
		t.Errorf("one run had the processes %d and %d, and another %d", a, b, c)
	}
	if shared.cmd.ProcessState == nil || len(pool.byRun) > 0 {
		t.Error("a process outlived its nodes")
	}
}

func processOf(t *testing.T, pool *Pool, id string) *process {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	for key, shared := range pool.byRun {
		if key.id == id {
			<-shared[0].started
			return shared[0].process
		}
	}
	t.Fatal("no process serves run " + id)
	return nil
}

func TestANodeThatPanicsOrIsCancelledEndsAlone(t *testing.T) {
	t.Parallel()
	pool := new(Pool)
	bystander := startProbe(t, pool, "a", "")
	if _, err := startProbe(t, pool, "a", "panic").finish(); err == nil || !strings.Contains(err.Error(), "panic: in a goroutine") {
		t.Errorf("the panic gave %v", err)
	}
	for _, then := range []string{"", "ignore"} {
		cancelled := startProbe(t, pool, "a", then)
		cancelled.cancel()
		<-cancelled.done
		if cancelled.err == nil {
			t.Errorf("a cancelled node (%q) succeeded", then)
		}
	}
	if later := startProbe(t, pool, "a", "").succeed(t); later == bystander.succeed(t) {
		t.Error("a node joined the process in which another was abandoned")
	}
}

func TestTheDeathOfASharedProcessIsToldToEachNodeAndTheNextGetsAnother(t *testing.T) {
	t.Parallel()
	pool := new(Pool)
	bystander := startProbe(t, pool, "a", "")
	_, own := startProbe(t, pool, "a", "exit").finish()
	startProbe(t, pool, "a", "").succeed(t)
	_, shared := bystander.finish()
	for _, err := range []error{own, shared} {
		if err == nil || !strings.Contains(err.Error(), "exit status 3") {
			t.Error(err)
		}
	}
}
