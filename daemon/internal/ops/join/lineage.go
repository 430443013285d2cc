package join

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var sides = [2]string{leftSide, rightSide}

func (j *join) MatchedKeys(step *lineage.Step) *[2]lineage.Keys {
	if j.picksPairs() {
		return nil // the keys do not tell which rows matched
	}
	return j.keysIn(step)
}

func (j *join) keysIn(step *lineage.Step) *[2]lineage.Keys {
	var both [2]lineage.Keys
	for i, side := range sides {
		both[i].Owner = step.NodeOf(side)
		for _, k := range j.Keys {
			both[i].Names = append(both[i].Names, k.on(side))
		}
		both[i].Rows = step.Evaluate(step.NamedRows(side), both[i].Names...)
	}
	return &both
}

// traced is a join's stage.
type traced struct {
	*lineage.Stage
	settings *join
	step     *lineage.Step
	keys     func() *[2]lineage.Keys
	pairs    func() *lineage.Table
}

func (j *join) Trace(step *lineage.Step, _ string) *lineage.Stage {
	left, right := step.Named(leftSide), step.Named(rightSide)
	rows := step.Replay(step.Settings, nil, map[string]table.Reader{leftSide: left.Numbered(1), rightSide: right.Numbered(1)})[sdk.Out]
	out := traced{Stage: step.NewStage(fmt.Sprintf("join %q", step.Place.Node), step.Line, rows), settings: j, step: step}
	out.Mixes = true
	out.keys, out.pairs = sync.OnceValue(func() *[2]lineage.Keys { return j.keysIn(step) }), sync.OnceValue(out.replayPairs)
	out.Links = []lineage.Link{
		out.RowsBy(left, func(origin table.Origin) int { return int(origin.Row) - 1 }),
		out.RowsBy(right, func(origin table.Origin) int { return int(origin.Table) - 1 }),
	}
	for i, c := range lineage.Must(j.layOut(left.Schema(), right.Schema())) {
		out.Links[0].Columns[i], out.Links[1].Columns[i] = c.Left, c.Right
	}
	out.Links[0].Name, out.Links[1].Name = step.NodeOf(leftSide), step.NodeOf(rightSide)
	if out.Tell = out.tell; j.filters() {
		out.Tell = out.tellKept
	}
	out.Dropped = func(from lineage.Link, row int) string {
		return out.dropped(slices.IndexFunc(out.Links, func(l lineage.Link) bool { return l.From == from.From }), row)
	}
	return out.Stage
}

func (s traced) tell(t *lineage.Teller, c lineage.Cell) *lineage.Story {
	has := func(side int) bool { return s.Links[side].Columns[c.Column] >= 0 && s.Links[side].Row(c.Row) >= 0 }
	// The right's cell wins where both sides have one. The side that drove the match is then the other.
	side := 1
	if !has(1) && (has(0) || s.Links[0].Columns[c.Column] >= 0) {
		side = 0
	}
	own, other, keys := s.Links[side], s.Links[1-side], s.keys()
	ownRow, otherRow := own.Row(c.Row), other.Row(c.Row)
	var story *lineage.Story
	switch {
	case ownRow < 0:
		story = t.Story(c, lineage.KindEmpty, s.What+" found that "+s.miss(1-side, otherRow))
	case !has(side):
		return t.Story(c, lineage.KindEmpty, own.Name+" has no columns")
	case otherRow < 0:
		return t.Story(c, lineage.KindJoin, fmt.Sprintf("%s kept row %d of %s, though %s", s.What, ownRow+1, own.Name, s.miss(side, ownRow))).
			Add(lineage.RoleValue, t.Tell(c.Through(own)))
	default:
		story = t.Story(c, lineage.KindJoin, fmt.Sprintf("%s took it from row %d of %s, %s", s.What, ownRow+1, own.Name,
			s.matched(side, ownRow, otherRow, "whose"))).Add(lineage.RoleValue, t.Tell(c.Through(own)))
		if has(1-side) && c.Through(other).Value().String() != c.Value().String() {
			story.Old = lineage.Show(c.Through(other).Value())
			story.Add(lineage.RoleBefore, t.Tell(c.Through(other)))
		}
		if side == 0 {
			return story
		}
	}
	s.addTested(t, story, 1-side, otherRow)
	for _, name := range keys[1-side].Names {
		at := other.From.Schema().Find(name)
		if at < 0 {
			return story.Add(lineage.RoleRow, lineage.TellRow(other.From, otherRow))
		}
		story.Add(lineage.RoleKey, t.Tell(lineage.Cell{Stage: other.From, Row: otherRow, Column: at}))
	}
	return story
}
