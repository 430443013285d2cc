// Package source holds every source to what is expected of it: the shape of its last successful run, and its settings
// expect and timezone.
package source

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Code is what a source fails with when its table is not as expected.
const Code = "shape"

// Memory is one attempt's link with other runs.
type Memory struct {
	Settings string       // the digest of the node's, as they are written
	Known    *carry.Shape // nil in the first run
	Workflow string       // what "weft accept" takes for it

	// The attempt sets one of these, unless it fails for another reason.
	Next, Offered *carry.Shape
}

type memoryKey struct{}

// WithMemory gives a guarded node its memory. Without one, it knows no earlier shape.
func WithMemory(ctx context.Context, m *Memory) context.Context {
	return context.WithValue(ctx, memoryKey{}, m)
}

// settings are those that weft adds to a source's own.
type settings struct {
	Expect       expectation `help:"What the table must be like, or the node fails."`
	Timezone     string      `help:"The zone of the times that have none, such as Europe/Paris. It makes them timestamps."`
	RepeatedTime string      `help:"Which instant is meant by a time that the zone's clocks showed twice. Without it, such a time is an error." enum:"earlier,later"`
}

type expectation struct {
	Columns   string        `help:"same holds the table to the columns of the last successful run, and any does not." enum:"same,any" default:"same"`
	MinRows   int64         `help:"The fewest rows that it may have." min:"0"`
	MaxShrink string        `help:"How many fewer rows it may have than in the last successful run, as a share such as 10%."`
	NewerThan time.Duration `help:"How long ago the newest file may have been changed, such as 24h."`
}

func (e expectation) shrinkPercent() (float64, bool) {
	number, hasSign := strings.CutSuffix(e.MaxShrink, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return percent, hasSign && err == nil && percent >= 0 && percent <= 100
}

// guarded is a source with the added settings.
type guarded struct {
	settings
	inner sdk.Node
	spec  sdk.Spec
}

// Guard adds the settings and the checks to a type that loads rows, and returns any other as it is.
// A setting that the type has itself stays its own.
func Guard(typ sdk.NodeType) sdk.NodeType {
	if typ.Spec.Role != sdk.Source && !typ.Spec.Loads {
		return typ
	}
	extra := sdk.Define[guarded](sdk.Spec{})
	added := slices.DeleteFunc(extra.Spec.Settings, func(s setting.Setting) bool { return has(typ.Spec.Settings, s.Name) })
	for i := range added {
		added[i].Fields = slices.DeleteFunc(added[i].Fields, func(s setting.Setting) bool { return s.Name == "newerThan" && !typ.Spec.ReadsFiles })
	}
	spec := typ.Spec
	spec.Settings = slices.Concat(spec.Settings, added)
	return sdk.NodeType{Spec: spec, New: func(all []byte) (sdk.Node, error) {
		own, rest, err := split(all, added)
		if err != nil {
			return nil, err
		}
		node, err := extra.New(own)
		if err != nil {
			return nil, err
		}
		g := node.(*guarded)
		g.spec = spec
		g.inner, err = typ.New(rest)
		return g, err
	}}
}

func has(settings []setting.Setting, name string) bool {
	return slices.ContainsFunc(settings, func(s setting.Setting) bool { return s.Name == name })
}

func split(all []byte, added []setting.Setting) (own, rest []byte, err error) {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(all, &given); err != nil {
		return nil, nil, err
	}
	taken := maps.Clone(given)
	maps.DeleteFunc(taken, func(name string, _ json.RawMessage) bool { return !has(added, name) })
	if len(taken) == 0 {
		return []byte("{}"), all, nil
	}
	maps.DeleteFunc(given, func(name string, _ json.RawMessage) bool { return has(added, name) })
	return object(taken), object(given), nil
}

// object leaves the values' bytes as they are, which json.Marshal would not.
func object(members map[string]json.RawMessage) []byte {
	var written []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		written = append(written, string(table.TextValue(name).AppendJSON(nil))+":"+string(members[name]))
	}
	return []byte("{" + strings.Join(written, ",") + "}")
}

func (g *guarded) Check(info sdk.Info) (problems []sdk.Problem) {
	if _, err := zone.ClockOf(g.Timezone, g.RepeatedTime); err != nil {
		problems = append(problems, sdk.Problem{Place: sdk.At("timezone"), Message: err.Error()})
	}
	if g.RepeatedTime != "" && g.Timezone == "" {
		problems = append(problems, sdk.Problem{Place: sdk.At("repeatedTime"), Message: "repeatedTime means nothing without timezone"})
	}
	if _, ok := g.Expect.shrinkPercent(); !ok && g.Expect.MaxShrink != "" {
		problems = append(problems, sdk.Problem{Place: sdk.At("expect", "maxShrink"), Message: `maxShrink must be a share from "0%" to "100%"`})
	}
	if checker, ok := g.inner.(sdk.Checker); ok {
		problems = append(problems, checker.Check(info)...)
	}
	return problems
}

func (g *guarded) Targets(info sdk.Info) []sdk.Target {
	if targeter, ok := g.inner.(sdk.Targeter); ok {
		return targeter.Targets(info)
	}
	return nil
}

// Needs is called only if the inner node has the method.
func (g *guarded) Needs(info sdk.Info) sdk.Needs { return g.inner.(sdk.Needer).Needs(info) }

func (g *guarded) Run(ctx context.Context, op sdk.Op) error {
	if op.Info().Finishing {
		return g.inner.Run(ctx, op)
	}
	memory, ok := ctx.Value(memoryKey{}).(*Memory)
	if !ok {
		memory = &Memory{}
	}
	w := &watch{Op: op, guarded: g, memory: memory}
	var err error
	if w.clock, err = zone.ClockOf(g.Timezone, g.RepeatedTime); err != nil {
		return err
	}
	if memory.Known != nil && memory.Known.Settings == memory.Settings {
		w.earlier = *memory.Known
	}
	// A trigger's rows are whatever its caller sends, and those of a node with a row set follow from that.
	w.remembers = g.Expect.Columns != "any" && !g.spec.ReadsTrigger && (g.spec.Role == sdk.Source || !op.Info().HasRows)
	if !w.remembers {
		w.earlier.Columns = nil
	}
	if err := g.inner.Run(ctx, w); err != nil {
		return err
	}
	return w.finish()
}
