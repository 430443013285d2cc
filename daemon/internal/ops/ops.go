// Package ops lists the node types that run inside weft's own process. Each has a folder, with all that weft knows of
// it: its spec, how it runs, which columns it needs, and its lineage.
package ops

import (
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/ops/call"
	"github.com/weft/weft/daemon/internal/ops/exceptions"
	"github.com/weft/weft/daemon/internal/ops/formula"
	"github.com/weft/weft/daemon/internal/ops/join"
	"github.com/weft/weft/daemon/internal/ops/passthrough"
	"github.com/weft/weft/daemon/internal/ops/schema"
	"github.com/weft/weft/daemon/internal/ops/union"
	"github.com/weft/weft/sdk"
)

// Types returns the built-in node types. Their nodes are each a [lineage.Tracer] and an [sdk.Needer].
func Types() []sdk.NodeType {
	return []sdk.NodeType{
		union.Type(),
		join.Type(),
		formula.Type(),
		passthrough.Type(),
		exceptions.Type(),
		call.Type(),
	}
}

// Find returns the built-in type of a name.
func Find(name string) (sdk.NodeType, bool) {
	for _, typ := range Types() {
		if typ.Spec.Type == name {
			return typ, true
		}
	}
	return sdk.NodeType{}, false
}

// MergeSlot is the operation that a node's merge is short for.
var MergeSlot = struct{ Type, Setting string }{"formula", "formula"}

// SeenThrough has the bundled plugins whose settings say where each cell is from. Each completes the plugin's stage.
var SeenThrough = map[string]func(*lineage.Step, *lineage.Stage){
	"schema": schema.Trace,
}

// Upgrade returns the settings that do what a recording of an earlier format says was done.
func Upgrade(format int, typ string, settings []byte) ([]byte, error) {
	if format == 1 && typ == "join" {
		return join.FromFormat1(settings)
	}
	return settings, nil
}
