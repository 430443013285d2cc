// Package proto is the Go code of the wire protocol between weft and its plugins, sdk/proto/plugin.proto.
package proto

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.75.0 generate ../../sdk/proto

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// MaxMessageBytes is the limit on one gRPC message, either way. Settings may hold whole tables.
const MaxMessageBytes = 256 << 20

// Handshake returns what go-plugin needs to tell a weft plugin of this protocol from any other program.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "WEFT_PLUGIN", MagicCookieValue: "weft"}
}

// PluginSet binds the service to go-plugin. A host passes nil.
func PluginSet(server PluginServer) plugin.PluginSet {
	return plugin.PluginSet{"weft": &binding{server: server}}
}

type binding struct {
	plugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (b *binding) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	RegisterPluginServer(server, b.server)
	return nil
}

func (b *binding) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewPluginClient(conn), nil
}
