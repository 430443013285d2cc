// Package join is the node type "join", which pairs the rows of two tables.
package join

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const leftSide, rightSide, eitherSide = "left", "right", "either"

const codeColumns = "columns"

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[join](sdk.Spec{
		Type: "join", Role: sdk.Combiner, Inputs: []string{leftSide, rightSide}, ReadsTables: true, Describes: true,
		Help:    "Pairs the rows of two wires whose keys match, or that pass a test.",
		Example: sdk.Example{Settings: "keys = [\"id\"]\njoinType = \"left\""},
	})
}

// FromFormat1 spells out what a join in a recording of format 1 did with the columns that both its sides had.
func FromFormat1(recorded []byte) ([]byte, error) {
	settings := map[string]json.RawMessage{"sharedColumns": json.RawMessage(`"right"`)}
	if err := json.Unmarshal(recorded, &settings); err != nil {
		return nil, err
	}
	return json.Marshal(settings)
}

type join struct {
	JoinType          string        `default:"inner" enum:"inner,left,right,full,semi,anti" help:"left, right and full also keep the rows without a match. semi gives only the left rows that have a match, and anti those that have none."`
	Keys              []key         `help:"What must match: a column that both sides have, or { left, right }. With where, it may be left out."`
	Where             string        `code:"formula" help:"A test that a pair must pass too, such as left.prop(\"paid\") >= right.prop(\"due\")."`
	Closest           string        `code:"formula" help:"An expression of a pair. Each left row keeps only the match for which it is least, and of ties the first."`
	OneToOne          bool          `help:"Matches each row of either side at most once, taking the closest pairs first."`
	OutputFields      []outputField `help:"The columns to give, in order. Without it: the left's, then the right's new ones."`
	SharedColumns     string        `default:"both" enum:"both,right" help:"A column that both sides have takes the right's cell. both also keeps the left's, as a last column NAME_left; right drops it."`
	BuildSide         string        `default:"auto" enum:"auto,left,right" help:"The side held in the hash table. auto takes the smaller."`
	BuildSideRowLimit int64         `default:"1000000" min:"0" help:"The most rows that the build side may have; 0 for no limit."`
	OutputRowLimit    int64         `default:"100000000" min:"0" help:"The most rows that repeated keys may multiply to; 0 for no limit."`
	Unique            string        `enum:"left,right,both" help:"The side on which no key may repeat."`
	MustMatch         string        `enum:"left,right,both" help:"The side on which every row must have a match."`
	Order             string        `default:"stable" enum:"stable,any" help:"stable keeps the left's order and then the right's; any gives that up for speed."`

	replayed bool
}

type key struct {
	Left  string `required:"true" code:"formula" help:"A column of the left side, or else a formula expression."`
	Right string `required:"true" code:"formula" help:"A column of the right side, or else a formula expression."`
}

func (k *key) UnmarshalText(text []byte) error {
	k.Left, k.Right = string(text), string(text)
	return nil
}

func (k key) on(side string) string {
	if side == leftSide {
		return k.Left
	}
	return k.Right
}

type outputField struct {
	Side   string `required:"true" enum:"left,right,either" help:"The side that the column is read from. either reads the right's row, or the left's where there is none."`
	Field  string `required:"true" help:"The column."`
	Rename string `help:"Its name in the output."`
}

func (j *join) Check(info sdk.Info) (problems []sdk.Problem) {
	_, _, problems = j.pairExpressions(info)
	problems = append(problems, j.checkCombination()...)
	for i, key := range j.Keys {
		problems = append(problems, formula.ProblemsIn(checkKey(key.Left, info), "keys", strconv.Itoa(i), leftSide)...)
		if key.Right != key.Left {
			problems = append(problems, formula.ProblemsIn(checkKey(key.Right, info), "keys", strconv.Itoa(i), rightSide)...)
		}
	}
	taken := map[string]bool{}
	for i, field := range j.OutputFields {
		name := cmp.Or(field.Rename, field.Field)
		if taken[name] {
			problems = append(problems, sdk.Problem{
				Place:   sdk.At("outputFields", strconv.Itoa(i)),
				Message: fmt.Sprintf("two output fields are named %q", name), Hint: "give one of them a rename",
			})
		}
		taken[name] = true
	}
	return problems
}

func (j *join) Run(ctx context.Context, op sdk.Op) error {
	if j.replayed = lineage.IsReplay(ctx); j.replayed {
		j.OutputRowLimit = 0
	}
	if op.Info().Traced {
		j.Order = "stable" // which is one of the orders that "any" allows, and can be made again row for row
	}
	left, right, c, err := j.openSides(ctx, op)
	if err != nil {
		return err
	}
	defer left.close()
	defer right.close()
	defer c.close()
	if err := j.refuseConstantKeys(left, right); err != nil {
		return err
	}
	for i, part := range left.parts {
		if err := table.Clash(part.typ, right.parts[i].typ); err != nil {
			return formula.FailureIn(sdk.Failf(codeColumns, "%v", err), "keys", strconv.Itoa(i))
		}
	}
	out, err := j.newOutput(op, left, right)
	if err != nil {
		return err
	}
	var byPairs *pairJoin
	if j.picksPairs() || j.filters() {
		byPairs = &pairJoin{join: j, ctx: ctx, condition: c, left: left, right: right, out: out}
		err = byPairs.inMemory()
	} else {
		err = j.joinInMemory(ctx, left, right, out)
	}
	if errors.Is(err, errNoRoom) {
		op.Log().Info("the rows do not fit in memory, so they are joined on disk")
		err = j.joinOnDisk(ctx, left, right, out, byPairs)
	}
	if err != nil {
		return err
	}
	j.logMatches(op.Log(), left, right)
	return cmp.Or(left.guardFailure(), right.guardFailure())
}

// errNoRoom means that the held rows have outgrown the run's budget. Nothing has been written yet.
var errNoRoom = errors.New("the join does not fit in memory")

func (j *join) joinInMemory(ctx context.Context, left, right *side, out *output) error {
	build, probe, err := j.chooseBuildSide(left, right)
	if err != nil {
		return err
	}
	if build == left && j.Order == "stable" {
		// The output must follow the left's order, so the right's rows that can appear in it are held after all.
		if err := right.narrowTo(left); err != nil {
			return err
		}
		build, probe = right, left
	}
	built := newHashTable(build, build.whole(), out)
	count := newMemoryPairCount(j.OutputRowLimit, built)
	if err := count.lookAhead(probe); err != nil {
		return err
	}
	if err := inorder.Run(ctx, func() inorder.Worker { return &prober{side: probe, table: built, count: count} }); err != nil {
		return err
	}
	return built.finish(table.Concat(probe.schema), out.port)
}

// buildSideSoFar returns the side to build, judging by what has been read so far.
//
// Where the row limit is at stake, auto goes by rows. Otherwise nobody can tell which side is built, so it goes by
// bytes, and leans to the right where the stable order would make it hold the right's matches anyway.
func (j *join) buildSideSoFar(left, right *side) (build, probe *side) {
	leftIsSmaller := left.bytes < right.bytes
	if j.overLimit(left) || j.overLimit(right) {
		leftIsSmaller = left.rows < right.rows
	} else if j.Order == "stable" {
		leftIsSmaller = 4*left.bytes < right.bytes
	}
	if j.BuildSide == leftSide || (j.BuildSide == "auto" && leftIsSmaller) {
		return left, right
	}
	return right, left
}

func (j *join) overLimit(build *side) bool {
	return j.BuildSideRowLimit > 0 && build.rows > j.BuildSideRowLimit
}

// chooseBuildSide reads the build side to its end.
func (j *join) chooseBuildSide(left, right *side) (build, probe *side, _ error) {
	for {
		// Reading whichever is behind makes the first to end the smaller.
		build, probe = j.buildSideSoFar(left, right)
		switch {
		case build.ended && j.overLimit(build):
			return nil, nil, build.limitFailure(j.BuildSideRowLimit)
		case build.ended:
			return build, probe, nil
		}
		k, err := build.read()
		if errors.Is(err, io.EOF) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if j.overLimit(build) && (j.BuildSide != "auto" || j.overLimit(probe)) {
			continue // the rest is only counted, for the failure
		}
		if !build.hold(k) {
			return nil, nil, errNoRoom
		}
	}
}
