package explain

import (
	"slices"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var joinSides = []string{"left", "right"}

// keysAt returns nil unless the rows at a place come from a join of the node that goes by keys alone.
func (r *Run) keysAt(at place) *[2]lineage.Keys {
	for i := 0; i <= at.operation && r.keys[at] == nil; i++ {
		if s := r.newStep(at.node, i); s.recorded.Tables == nil {
			if matcher, ok := s.builtIn().(lineage.Matcher); ok {
				r.keys[at] = matcher.MatchedKeys(s.Step)
			}
		}
	}
	return r.keys[at]
}

// placesOf returns a target's place, and that of the rows to show. A join has its sides even if it failed.
func (r *Run) placesOf(name, side string) (at, shown place) {
	if node := r.nodes[name]; side != "" && node != nil && node.Status == string(engine.Failed) {
		at = place{node, len(node.Operations) - 1, sdk.Out}
	} else if at = r.target(name); side == "" {
		return at, at
	}
	return at, r.sideOf(at, side)
}

func (r *Run) sideOf(join place, side string) place {
	if r.keysAt(join) == nil || !slices.Contains(joinSides, side) {
		panic(mistakef("only a join by keys has a left and a right side, and %q is none", join.node.ID))
	}
	return place{join.node, arriving, side}
}

// oddKeys marks the rows of one side of a join that match none of the other, or that share their key.
func (r *Run) oddKeys(join place, view View) []bool {
	r.sideOf(join, view.Side)
	keys, own := r.keysAt(join), slices.Index(joinSides, view.Side)
	sides := [2]keyedRows{allKeys(keys[own].Rows.Reader()), allKeys(keys[1-own].Rows.Reader())}
	isOdd := make([]bool, keys[own].Rows.Len())
	lineage.Must(0, r.byKey(sides, func(parts [2]*table.Batch) {
		side := oneIf(view.Only == "unmatched")
		index, positions := table.NewIndex(sides[side].keysOf(parts[side])...), spill.Positions(parts[0])
		for row, key := range index.Find(sides[0].keysOf(parts[0])...) {
			isOdd[positions[row]] = (side == 1 && key < 0) || (side == 0 && key >= 0 && len(index.Rows(key)) > 1)
		}
	}))
	return isOdd
}

func (r *Run) addNearMisses(join place, side string, rows []Row) {
	keys, own := r.keysAt(join), slices.Index(joinSides, side)
	wanted := make([][]table.Value, len(rows))
	for i, row := range rows {
		wanted[i] = keys[own].At(row.Number - 1)
	}
	for i, text := range keys[1-own].NearMisses(wanted) {
		rows[i].NearMiss = text
	}
}
