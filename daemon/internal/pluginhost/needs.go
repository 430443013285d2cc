package pluginhost

import (
	"context"

	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
)

// Needs is called only for a type whose spec has needs. A plugin that does not answer is given every column.
func (n *remoteNode) Needs(info sdk.Info) sdk.Needs {
	if needer, ok := n.local.(sdk.Needer); ok {
		return needer.Needs(info)
	}
	findings, _ := ask(context.Background(), n.command, func(ctx context.Context, plugin proto.PluginClient) (*proto.Findings, error) {
		return plugin.Check(ctx, n.operation(info))
	})
	sent := findings.GetNeeds()
	needs := sdk.Needs{Rows: decodeWanted(sent.GetRows()), Tables: map[string]sdk.Wanted{}}
	for _, handle := range info.Handles() {
		if wanted, isOpened := sent.GetTables()[handle]; isOpened || sent == nil {
			needs.Tables[handle] = decodeWanted(wanted)
		}
	}
	return needs
}

func decodeWanted(sent *proto.Wanted) sdk.Wanted {
	return sdk.Wanted{Only: sent.GetOnly(), Names: sent.GetNames(), Widened: sent.GetWidened()}
}

func encodeWanted(w sdk.Wanted) *proto.Wanted {
	sent := &proto.Wanted{Only: w.Only, Names: w.Names, Widened: w.Widened}
	for _, filter := range w.Filters {
		value := string(tagged.AppendValue(nil, filter.Value))
		sent.Filters = append(sent.Filters, &proto.Filter{Column: filter.Column, Comparison: filter.Comparison, Value: value, Other: filter.Other})
	}
	return sent
}
