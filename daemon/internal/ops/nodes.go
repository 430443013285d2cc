// Package ops holds the node types that run inside weft's own process.
package ops

import "github.com/weft/weft/sdk"

// Types returns the built-in node types.
func Types() []sdk.NodeType {
	return []sdk.NodeType{
		sdk.Define[union](sdk.Spec{
			Type: "union", Role: sdk.Combiner, Inputs: []string{"in"}, ReadsTables: true, KeepsRows: true,
			Help: "Stacks the rows of its wires, in edge order.",
		}),
		sdk.Define[join](sdk.Spec{
			Type: "join", Role: sdk.Combiner, Inputs: []string{leftSide, rightSide}, ReadsTables: true,
			Help:    "Pairs the rows of two wires whose keys match.",
			Example: sdk.Example{Settings: "keys = [\"id\"]\njoinType = \"left\""},
		}),
		sdk.Define[formulaNode](sdk.Spec{
			Type: "formula", ReadsTables: true, RowsOptional: true,
			Help:    "Runs formula statements on the row set.",
			Example: sdk.Example{Settings: `formula = 'filterRows(id > 1)'`},
		}),
		sdk.Define[passThrough](sdk.Spec{
			Type: "operation", RowsOptional: true, KeepsRows: true,
			Help: "Runs only its merge slot and its operations.",
		}),
		sdk.Define[exceptions](sdk.Spec{
			Type: "exceptions", Ports: []string{rejectedPort},
			Help: "Reads a wire that carries exceptions, and sets their rows aside or clears them.",
		}),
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

// FindForReplay is [Find] for making a recorded run's rows again. That run has happened, perhaps under the rules of an
// earlier weft, so nothing is refused for being a likely mistake.
func FindForReplay(name string) (sdk.NodeType, bool) {
	typ, found := Find(name)
	newNode := typ.New
	typ.New = func(settings []byte) (sdk.Node, error) {
		node, err := newNode(settings)
		switch node := node.(type) {
		case *join:
			node.replayed, node.OutputRowLimit = true, 0
		case *formulaNode:
			node.replayed = true
		}
		return node, err
	}
	return typ, found
}
