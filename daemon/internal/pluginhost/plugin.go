// Package pluginhost finds, starts, watches and ends plugin processes, and makes their node types look like any other.
package pluginhost

import (
	"context"
	"encoding/json"
	"time"

	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
)

// answerLimit is how long a plugin may take to describe itself or to check settings.
const answerLimit = 10 * time.Second

// Command starts a plugin process.
type Command struct {
	Path string
	Args []string
	// Bundled spares the cells that it sends from being vetted.
	Bundled bool
	// Pool, if it is set, lets the nodes of a run share processes. It is for code that is known to stop when it is
	// cancelled, and to keep nothing in globals.
	Pool *Pool
}

// Remote returns a node type whose nodes are checked and run by processes of the command.
func (c Command) Remote(spec sdk.Spec) sdk.NodeType {
	return sdk.NodeType{Spec: spec, New: func(settings []byte) (sdk.Node, error) {
		return &remoteNode{command: c, typ: spec.Type, settings: settings, checks: spec.Checks, knowsDatetime: spec.KnowsDatetime}, nil
	}}
}

// RunRemotely is [Command.Remote] for a type that is linked into this binary too, and whose check is harmless:
// that runs here, which saves starting a process.
func (c Command) RunRemotely(typ sdk.NodeType) sdk.NodeType {
	return sdk.NodeType{Spec: typ.Spec, New: func(settings []byte) (sdk.Node, error) {
		local, err := typ.New(settings)
		return &remoteNode{command: c, typ: typ.Spec.Type, settings: settings, local: local, knowsDatetime: typ.Spec.KnowsDatetime}, err
	}}
}

// describe asks a plugin for its specs, as JSON.
func (c Command) describe(ctx context.Context) ([]string, error) {
	description, err := ask(ctx, c, func(ctx context.Context, plugin proto.PluginClient) (*proto.Description, error) {
		return plugin.Describe(ctx, &proto.DescribeRequest{})
	})
	return description.GetSpecs(), err
}

// ask starts a process for one call.
func ask[T any](ctx context.Context, command Command, call func(context.Context, proto.PluginClient) (*T, error)) (*T, error) {
	return despiteSuspension(ctx, func() (*T, error) {
		p, err := launch(ctx, command)
		if err != nil {
			return nil, err
		}
		defer p.end()
		ctx, cancel := context.WithTimeout(ctx, answerLimit)
		defer cancel()
		answer, err := call(ctx, p.plugin)
		if err != nil {
			return nil, p.crash(err)
		}
		return answer, nil
	})
}

type remoteNode struct {
	command       Command
	typ           string
	settings      []byte
	checks        bool // a process has to be asked
	knowsDatetime bool
	local         sdk.Node     // checks the settings, if it is not nil
	targets       []sdk.Target // as its check gave them
}

func (n *remoteNode) Check(info sdk.Info) []sdk.Problem {
	if checker, ok := n.local.(sdk.Checker); ok {
		return checker.Check(info)
	}
	if !n.checks {
		return nil
	}
	findings, err := ask(context.Background(), n.command, func(ctx context.Context, plugin proto.PluginClient) (*proto.Findings, error) {
		return plugin.Check(ctx, n.operation(info))
	})
	if err != nil {
		return []sdk.Problem{{Message: "its settings could not be checked: " + err.Error()}}
	}
	for _, text := range findings.GetTargets() {
		var target sdk.Target
		if err := json.Unmarshal([]byte(text), &target); err != nil {
			return []sdk.Problem{{Message: "the plugin named a target in malformed JSON: " + err.Error()}}
		}
		n.targets = append(n.targets, target)
	}
	problems := make([]sdk.Problem, len(findings.GetProblems()))
	for i, problem := range findings.GetProblems() {
		problems[i] = sdk.Problem{
			Place: decodePlace(problem.GetPlace()), Message: problem.GetMessage(), Hint: problem.GetHint(), Warning: problem.GetWarning(),
		}
	}
	return problems
}

// Targets is called after Check.
func (n *remoteNode) Targets(info sdk.Info) []sdk.Target {
	if targeter, ok := n.local.(sdk.Targeter); ok {
		return targeter.Targets(info)
	}
	return n.targets
}

func (n *remoteNode) Run(ctx context.Context, op sdk.Op) error {
	p, release, err := n.command.Pool.acquire(ctx, n.command, op.Info())
	if err != nil {
		return err
	}
	defer release()
	if !n.knowsDatetime {
		op = withoutDatetimes{op}
	}
	return runSession(ctx, p, op, n.operation(op.Info()))
}

func (n *remoteNode) operation(info sdk.Info) *proto.Operation {
	if !n.knowsDatetime {
		info.Params = asInstants(info.Params)
	}
	operation := &proto.Operation{
		Type: n.typ, Settings: string(n.settings), Node: info.Node, Dir: info.Dir,
		Params: string(tagged.AppendRecord(nil, info.Params)), Traced: info.Traced, HasRows: info.HasRows, RowsHandle: info.RowsHandle,
		TimeoutMs: info.Timeout.Milliseconds(), RunId: info.Run.ID, Workflow: info.Run.Workflow,
		ScheduledAt: info.Run.ScheduledAt.Format(time.RFC3339Nano), StartedAt: info.Run.StartedAt.Format(time.RFC3339Nano),
		Zone: info.Run.ScheduledAt.Location().String(), LastSuccessAt: info.Run.LastSuccessAt.Format(time.RFC3339Nano),
		Trigger: info.Trigger, State: string(tagged.AppendRecord(nil, info.State)), Notes: info.Notes, Finishing: info.Finishing,
		Wanted: encodeWanted(info.Wanted), Describing: info.Describing, Rehearsing: info.Rehearsing,
		Shape: proto.FromSchema(info.Shape), Timezone: info.Timezone, RepeatedTime: info.RepeatedTime, NewerThanMs: info.NewerThan.Milliseconds(),
	}
	for _, wire := range info.Wires {
		operation.Wires = append(operation.Wires, &proto.Wire{
			Handle: wire.Handle, Node: wire.Node, Control: wire.Control, Skipped: wire.Skipped, AfterSink: wire.AfterSink,
		})
	}
	return operation
}

func decodePlace(place *proto.Place) sdk.Place {
	return sdk.Place{Setting: place.GetSetting(), Offset: int(place.GetOffset()), Length: int(place.GetLength())}
}
