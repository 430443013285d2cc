package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/sdk"
)

const (
	startLimit   = 10 * time.Second
	pingInterval = time.Second
	// Misses are counted rather than timed, so that a host that was itself suspended blames no plugin.
	missedPingLimit = 8
	codeCrashed     = "pluginCrashed"
)

// inherited are the only variables that a plugin gets from the host. Secrets reach it through its settings alone.
var inherited = []string{
	"PATH", "HOME", "LANG", "LC_ALL", "TZ", "ZONEINFO", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "GOMAXPROCS", "GOCOVERDIR",
}

// process is one running plugin.
type process struct {
	cmd     *exec.Cmd
	client  *plugin.Client
	plugin  proto.PluginClient
	sockets *socketFolder
	bundled bool
	shared  bool        // other nodes may be running in it
	retired atomic.Bool // it takes no further node
	stderr  outputTail
	frozen  atomic.Bool
	killed  atomic.Bool
	ended   chan struct{}

	killOnce, endOnce sync.Once
}

func start(ctx context.Context, command Command) (*process, error) {
	return despiteSuspension(ctx, func() (*process, error) { return launch(ctx, command) })
}

func launch(ctx context.Context, command Command) (*process, error) {
	sockets, err := newSocketFolder()
	if err != nil {
		return nil, err
	}
	p := &process{
		cmd: exec.Command(command.Path, command.Args...), sockets: sockets,
		bundled: command.Bundled, shared: command.Pool != nil, ended: make(chan struct{}),
	}
	p.stderr.flooded = make(chan struct{})
	p.cmd.Env = []string{plugin.EnvUnixSocketDir + "=" + sockets.path}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			p.cmd.Env = append(p.cmd.Env, name+"="+value)
		}
	}
	for _, variable := range os.Environ() {
		// These are for s3.credentials = "aws" and for Postgres. Other people's plugins get none of them.
		if command.Bundled && (strings.HasPrefix(variable, "AWS_") || strings.HasPrefix(variable, "PG")) {
			p.cmd.Env = append(p.cmd.Env, variable)
		}
	}
	p.cmd.SysProcAttr = childAttributes()
	p.client = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: proto.Handshake(), Plugins: proto.PluginSet(nil), Cmd: p.cmd, SkipHostEnv: true,
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC}, StartTimeout: startLimit,
		Logger: hclog.NewNullLogger(), Stderr: &p.stderr, SyncStderr: &p.stderr, SyncStdout: &p.stderr,
	})
	conn, err := p.connect()
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		p.end()
		return nil, errors.Join(ctx.Err(), sdk.Failf(codeCrashed, "the plugin did not start: %s%s", explainStart(err), p.stderr.quote()))
	}
	p.plugin = proto.NewPluginClient(conn)
	go p.watch(grpc_health_v1.NewHealthClient(conn))
	return p, nil
}

func (p *process) connect() (*grpc.ClientConn, error) {
	var client plugin.ClientProtocol
	started := make(chan error)
	go func() {
		// Linux ends a child with the thread that started it, not the process, so that thread is kept alive.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var err error
		client, err = p.client.Client()
		started <- err
		<-p.ended
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return client.(*plugin.GRPCClient).Conn, nil
}

// watch kills a plugin that has stopped answering.
func (p *process) watch(health grpc_health_v1.HealthClient) {
	ticker := time.NewTicker(pingInterval)
	defer ticker.Stop()
	for missed := 0; missed < missedPingLimit; {
		select {
		case <-p.ended:
			return
		case <-p.stderr.flooded:
			p.end()
			return
		case <-ticker.C:
		}
		ctx, cancel := context.WithTimeout(context.Background(), pingInterval)
		_, err := health.Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName})
		cancel()
		if status.Code(err) == codes.DeadlineExceeded {
			missed++
		} else {
			missed = 0
		}
	}
	p.frozen.Store(true)
	p.end()
}

// kill ends the plugin and whatever it started. It acts once, as the group's number may then be given to another.
func (p *process) kill() {
	p.killOnce.Do(func() {
		p.killed.Store(true)
		if p.cmd.Process != nil {
			killGroup(p.cmd.Process)
		}
	})
}

// end kills the plugin, and waits until it is gone.
func (p *process) end() {
	p.endOnce.Do(func() {
		p.retired.Store(true)
		// The group goes first, because go-plugin's polite Kill would wait for ever on a frozen process.
		p.kill()
		p.client.Kill()
		p.sockets.remove()
		close(p.ended)
	})
}

// abandon gives up on one node. A shared process goes on for the nodes that it has, and ends with the last of them.
func (p *process) abandon() {
	if p.shared {
		p.retired.Store(true)
	} else {
		p.end()
	}
}

// crash abandons a call that failed, and explains it.
func (p *process) crash(err error) *sdk.Failure {
	isGone := status.Code(err) == codes.Unavailable || p.killed.Load()
	if isGone {
		p.end()
	} else {
		p.abandon()
	}
	what := status.Convert(err).Message()
	switch {
	case p.stderr.isFlooded():
		what = fmt.Sprintf("it printed more than %s, and was killed", sdk.ByteSize(mostOutput))
	case p.frozen.Load():
		what = "it stopped answering, and was killed"
	case isGone && p.cmd.ProcessState != nil:
		what = fmt.Sprintf("it ended before it was done (%s)", p.cmd.ProcessState)
	}
	return sdk.Failf(codeCrashed, "the plugin failed: %s%s", what, p.stderr.quote())
}

var otherVersion = regexp.MustCompile(`(?i)incompatible API version.*Plugin version: (\d+)`)

func explainStart(err error) string {
	if version := otherVersion.FindStringSubmatch(err.Error()); version != nil {
		return fmt.Sprintf("it speaks version %s of the plugin protocol, and this weft speaks version %d; get a build of it for this weft",
			version[1], proto.Handshake().ProtocolVersion)
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	if printed, ok := strings.CutPrefix(line, "Unrecognized remote plugin message: "); ok && printed != "" {
		return fmt.Sprintf("it printed %.200q in place of the handshake", printed)
	} else if ok {
		return "it ended without a handshake"
	}
	return line
}
