package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// garbled speaks the protocol itself, and so can break what the SDK would not let it. Its argument says how.
type garbled struct {
	proto.UnimplementedPluginServer
	fault string
}

func serveGarbled() {
	g, handshake := &garbled{fault: os.Args[1]}, proto.Handshake()
	switch g.fault {
	case "version":
		handshake.ProtocolVersion++
	case "chatty":
		fmt.Println("hello")
	}
	plugin.Serve(&plugin.ServeConfig{HandshakeConfig: handshake, Plugins: proto.PluginSet(g), GRPCServer: plugin.DefaultGRPCServer, Logger: hclog.NewNullLogger()})
}

func (g *garbled) Describe(context.Context, *proto.DescribeRequest) (*proto.Description, error) {
	if g.fault == "spec" {
		return &proto.Description{Specs: []string{`{"type": "garbled", "settings": [{"name": "from", "kind": "text"}]}`}}, nil
	}
	return &proto.Description{Specs: []string{`{"type": "garbled", "role": "source"}`}}, nil
}

func (g *garbled) Run(stream proto.Plugin_RunServer) error {
	fmt.Fprintln(os.Stderr, "last words")
	good := sdktest.Table("a:text", `"x"`)
	_, _ = stream.Recv()
	_ = stream.Send(&proto.PluginMessage{Id: 1, Body: &proto.PluginMessage_Output{Output: &proto.Output{Port: "out", Schema: proto.FromSchema(good.Schema())}}})
	reply, _ := stream.Recv()
	conn, err := arrowio.Dial(stream.Context(), reply.GetReply().GetSocket())
	if err != nil {
		return err
	}
	_, _ = arrowio.Write(conn, good)
	switch g.fault {
	case "noise":
		_, _ = conn.Write([]byte("\x10\x00\x00\x000123456789abcdef"))
	case "columns":
		_, _ = arrowio.Write(conn, sdktest.Table("a:int", "1"))
	case "text":
		_, _ = arrowio.Write(conn, table.Record{{Name: "a", Value: table.TextValue("\xff")}}.Batch())
	}
	if g.fault != "unended" {
		_ = arrowio.WriteEnd(conn)
	}
	return stream.Send(&proto.PluginMessage{Body: &proto.PluginMessage_Done{Done: &proto.Done{}}})
}
