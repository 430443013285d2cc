package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/internal/tagged"
)

// Serve offers node types to the weft that started this process, and returns when it has no more use for them.
// Call it from main, and print nothing on standard output before.
func Serve(types ...NodeType) {
	go exitWhenOrphaned()
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: proto.Handshake(),
		Plugins:         proto.PluginSet(&server{types: types}),
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(proto.MaxMessageBytes))...)
		},
	})
}

// exitWhenOrphaned covers the systems that do not end a child with its parent.
func exitWhenOrphaned() {
	const interval = time.Second
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(interval)
	}
	time.Sleep(interval) // the broken connection has cancelled the node, which may be cleaning up
	os.Exit(1)
}

type server struct {
	proto.UnimplementedPluginServer
	types []NodeType
}

func (s *server) Describe(context.Context, *proto.DescribeRequest) (*proto.Description, error) {
	description := &proto.Description{}
	for _, typ := range s.types {
		spec, err := json.Marshal(typ.Spec)
		if err != nil {
			return nil, err
		}
		description.Specs = append(description.Specs, string(spec))
	}
	return description, nil
}

func (s *server) Check(_ context.Context, operation *proto.Operation) (*proto.Findings, error) {
	node, info, err := s.prepare(operation)
	if err != nil {
		return nil, err
	}
	findings := &proto.Findings{}
	if checker, ok := node.(Checker); ok {
		for _, problem := range checker.Check(info) {
			findings.Problems = append(findings.Problems, &proto.Problem{
				Place: problem.encode(), Message: validUTF8(problem.Message), Hint: validUTF8(problem.Hint), Warning: problem.Warning,
			})
		}
	}
	if targeter, ok := node.(Targeter); ok && len(findings.GetProblems()) == 0 {
		for _, target := range targeter.Targets(info) {
			text, err := json.Marshal(target)
			if err != nil {
				return nil, err
			}
			findings.Targets = append(findings.Targets, string(text))
		}
	}
	if needer, ok := node.(Needer); ok && len(findings.GetProblems()) == 0 {
		needs := needer.Needs(info)
		findings.Needs = &proto.Needs{Rows: needs.Rows.encode(), Tables: map[string]*proto.Wanted{}}
		for handle, wanted := range needs.Tables {
			findings.Needs.Tables[handle] = wanted.encode()
		}
	}
	return findings, nil
}

func (w Wanted) encode() *proto.Wanted {
	return &proto.Wanted{Only: w.Only, Names: w.Names, Widened: w.Widened}
}

func decodeWanted(sent *proto.Wanted) (Wanted, error) {
	w := Wanted{Only: sent.GetOnly(), Names: sent.GetNames(), Widened: sent.GetWidened()}
	for _, filter := range sent.GetFilters() {
		value, err := tagged.ParseValue([]byte(filter.GetValue()))
		if err != nil {
			return w, err
		}
		w.Filters = append(w.Filters, Filter{filter.GetColumn(), filter.GetComparison(), value, filter.GetOther()})
	}
	return w, nil
}

func (s *server) Run(stream proto.Plugin_RunServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	node, info, err := s.prepare(first.GetStart())
	if err != nil {
		return err
	}
	return runRemotely(stream, node, info)
}

func (s *server) prepare(operation *proto.Operation) (Node, Info, error) {
	for _, typ := range s.types {
		if typ.Spec.Type != operation.GetType() {
			continue
		}
		info, err := decodeInfo(operation)
		if err != nil {
			return nil, info, err
		}
		node, err := typ.New([]byte(operation.GetSettings()))
		return node, info, err
	}
	return nil, Info{}, fmt.Errorf("this plugin has no node type %q", operation.GetType())
}

func decodeInfo(operation *proto.Operation) (Info, error) {
	info := Info{
		Node: operation.GetNode(), Dir: operation.GetDir(), Trigger: operation.GetTrigger(), Describing: operation.GetDescribing(), Rehearsing: operation.GetRehearsing(),
		Traced: operation.GetTraced(), Finishing: operation.GetFinishing(), HasRows: operation.GetHasRows(), RowsHandle: operation.GetRowsHandle(),
		Timeout: time.Duration(operation.GetTimeoutMs()) * time.Millisecond,
		Notes:   operation.GetNotes(), Timezone: operation.GetTimezone(), RepeatedTime: operation.GetRepeatedTime(),
		NewerThan: time.Duration(operation.GetNewerThanMs()) * time.Millisecond,
		Run:       Run{ID: operation.GetRunId(), Workflow: operation.GetWorkflow()},
	}
	for _, wire := range operation.GetWires() {
		info.Wires = append(info.Wires, Wire{
			Handle: wire.GetHandle(), Node: wire.GetNode(), Control: wire.GetControl(), Skipped: wire.GetSkipped(), AfterSink: wire.GetAfterSink(),
		})
	}
	var err error
	if info.Run.ScheduledAt, err = time.Parse(time.RFC3339, operation.GetScheduledAt()); err != nil {
		return info, err
	}
	// Without a zone database the time keeps its offset, and so its date.
	if zone, err := time.LoadLocation(operation.GetZone()); err == nil {
		info.Run.ScheduledAt = info.Run.ScheduledAt.In(zone)
	}
	if info.Run.StartedAt, err = time.Parse(time.RFC3339, operation.GetStartedAt()); err != nil {
		return info, err
	}
	if info.Run.LastSuccessAt, err = time.Parse(time.RFC3339, operation.GetLastSuccessAt()); err != nil {
		return info, err
	}
	if info.Wanted, err = decodeWanted(operation.GetWanted()); err != nil {
		return info, err
	}
	if info.Shape, err = proto.ToSchema(operation.GetShape()); err != nil {
		return info, err
	}
	if info.State, err = tagged.ParseRecord([]byte(operation.GetState())); err != nil {
		return info, err
	}
	info.Params, err = tagged.ParseRecord([]byte(operation.GetParams()))
	return info, err
}

func (p Place) encode() *proto.Place {
	return &proto.Place{Setting: p.Setting, Offset: uint32(p.Offset), Length: uint32(p.Length)}
}

// validUTF8 mends a message that quotes broken input, which protobuf would refuse to send.
func validUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
