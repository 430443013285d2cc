// Package sdk is all that the author of a weft plugin imports, beside its table package.
//
// A node type is a settings struct with a Run method. [Define] declares it, and [Serve] offers it to weft.
// weft's built-in nodes and bundled plugins are written the same way.
package sdk

import (
	"cmp"
	"context"
	"reflect"

	"github.com/weft/weft/internal/setting"
)

// Node is one operation, with its settings filled in.
type Node interface {
	// Run is called once for each attempt. It reads what it needs from op and writes its ports, which end when it
	// returns. It must return soon after ctx ends, and leave nothing behind unless it has committed.
	// If it returns an error, whatever it wrote is disregarded.
	Run(ctx context.Context, op Op) error
}

// Checker is a [Node] that can find mistakes in its settings before anything runs.
type Checker interface {
	// Check is called once the settings have the right names and types. It must move no rows and have no effect.
	Check(info Info) []Problem
}

// Role says where a node type stands in a workflow.
type Role string

const (
	// Transform turns one row set into another. It is the default.
	Transform Role = "transform"
	// Source loads its own rows. It starts once its wires have ended clean, and gets no row set.
	Source Role = "source"
	// Sink stages its rows, asks for [Op.Permit], commits, and writes a receipt (see [WriteReceipt]).
	Sink Role = "sink"
	// Combiner reads its data wires as named tables. It gets no row set, and takes no merge slot.
	Combiner Role = "combiner"
)

// Spec describes a node type.
type Spec struct {
	Type string `json:"type"` // the name that workflows use
	Help string `json:"help"` // a sentence or two
	Role Role   `json:"role"`
	// ReadsTables allows [Op.Table]. weft then keeps each wire from its first row until [Op.ReleaseTables].
	ReadsTables bool `json:"readsTables,omitempty"`
	// ReadsTrigger asks for [Info.Trigger].
	ReadsTrigger bool `json:"readsTrigger,omitempty"`
	// KnowsDatetime means that the node handles [table.Datetime]. Any other is given timestamps instead, taken as UTC.
	KnowsDatetime bool `json:"knowsDatetime,omitempty"`
	// ReadsFiles gives a source the setting expect.newerThan. It must fail if its newest file is older than [Info.NewerThan].
	ReadsFiles bool `json:"readsFiles,omitempty"`
	// SkipsColumns gives a source [Info.Wanted], so that it can leave the other columns unread. A [Collector] does so.
	SkipsColumns bool `json:"skipsColumns,omitempty"`
	// Describes lets "weft check" learn the node's columns by running it with [Info.Describing], on tables with no rows.
	Describes bool `json:"describes,omitempty"`
	// Rehearses lets a preview show how a sink would fail, by running it with [Info.Rehearsing].
	Rehearses bool `json:"rehearses,omitempty"`
	// Loads makes a transform count as a source where it has no row set, so that weft remembers its columns.
	Loads bool `json:"loads,omitempty"`
	// RowsOptional makes a node valid where its row set is sure to be empty, because it can build its own.
	RowsOptional bool `json:"rowsOptional,omitempty"`
	// FirstWireIsRows makes the first data wire the row set of a node with several and no merge slot.
	FirstWireIsRows bool `json:"firstWireIsRows,omitempty"`
	// KeepsRows means that the node hands on the rows that it reads, all of them and unchanged.
	KeepsRows bool `json:"keepsRows,omitempty"`
	// Transacts means that a sink does most of its work after its permit, in a transaction that may still be refused.
	// Under commit = "together" it goes first.
	Transacts bool `json:"transacts,omitempty"`
	// StateSettings are those that make the node keep state, so that "weft check" can tell that its runs must take turns.
	StateSettings []string `json:"stateSettings,omitempty"`
	// Inputs are a combiner's input ports. Several take one data wire each, as their handles; one takes them all.
	Inputs []string `json:"inputs,omitempty"`
	// Ports are the data ports that the node has beside [Out].
	Ports []string `json:"ports,omitempty"`
	// Example is shown in the reference, and is what "weft plugins test" runs.
	Example Example `json:"example,omitzero"`

	// The rest is for weft, and is filled in by [Define].

	Settings []setting.Setting `json:"settings,omitempty"`
	Checks   bool              `json:"checks,omitempty"` // the node is a [Checker] or a [Targeter]
	Needs    bool              `json:"needs,omitempty"`  // it is a [Needer]
}

// Example is a use of a node type that succeeds.
type Example struct {
	Settings string            `json:"settings,omitempty"` // lines of TOML
	Rows     string            `json:"rows,omitempty"`     // the row set, as a JSON list of objects
	Tables   map[string]string `json:"tables,omitempty"`   // further wires, likewise, by their handles
	Files    map[string]string `json:"files,omitempty"`    // what must lie beside the workflow, by name
}

// NodeType is a spec, and the means to make nodes of that type.
type NodeType struct {
	Spec Spec
	// New makes a node from its settings, given as a JSON object.
	New func(settings []byte) (Node, error)
}

// Define declares the node type whose settings are the exported fields of the struct S.
//
// A setting is named as its field, with a small first letter, and these tags describe it:
//
//	name:"id"            another name
//	help:"…"             what it means
//	required:"true"      it must be given
//	default:"…"          its value when it is not
//	enum:"a,b"           the texts that it may be
//	min:"0"              the least number that it may be
//	code:"javascript"    its text is code in that language, so ${…} is not expanded in it.
//	                     weft itself checks code:"expression", a formula expression for [Op.Rows].
//	names:"table"        its texts, or its keys, are wires' handles, which the canvas renames with their wires
//
// A field is a string, bool, int, int64, float64, time.Duration, [ByteSize], table.Value or table.Record; or a
// struct, slice, string-keyed map or pointer (nil when absent) of those. A struct or map that implements
// encoding.TextUnmarshaler may also be given as a text. Define panics on any other field.
func Define[S any, P interface {
	*S
	Node
}](spec Spec) NodeType {
	spec.Role, spec.Settings = cmp.Or(spec.Role, Transform), describeFields(reflect.TypeFor[S]())
	_, isChecker := any(P(nil)).(Checker)
	_, isTargeter := any(P(nil)).(Targeter)
	_, spec.Needs = any(P(nil)).(Needer)
	spec.Checks = isChecker || isTargeter
	return NodeType{Spec: spec, New: func(settings []byte) (Node, error) {
		node := P(new(S))
		if err := decodeSetting(settings, reflect.ValueOf(node).Elem()); err != nil {
			return nil, err
		}
		return node, nil
	}}
}
