package join

import (
	"context"
	"slices"
	"strconv"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const whereSetting, closestSetting = "where", "closest"

// filters reports whether the join gives only left rows.
func (j *join) filters() bool { return j.JoinType == "semi" || j.JoinType == "anti" }

// picksPairs reports whether rows whose keys match may yet be no pair.
func (j *join) picksPairs() bool { return j.Where != "" || j.Closest != "" || j.OneToOne }

// pairExpressions returns where and closest, each of which is nil if it is not set or has a mistake.
func (j *join) pairExpressions(info sdk.Info) (where, closest *formula.Pair, problems []sdk.Problem) {
	check := func(text, setting string) *formula.Pair {
		if text == "" {
			return nil
		}
		pair, own := formula.CheckPair(text, info)
		problems = append(problems, formula.ProblemsIn(own, setting)...)
		return pair
	}
	where, closest = check(j.Where, whereSetting), check(j.Closest, closestSetting)
	return where, closest, problems
}

// checkCombination finds the settings that make no sense together.
func (j *join) checkCombination() (problems []sdk.Problem) {
	refuse := func(message, hint string, setting ...string) {
		problems = append(problems, sdk.Problem{Place: sdk.At(setting...), Message: message, Hint: hint})
	}
	switch {
	case len(j.Keys) > 0:
	case j.Where == "" && j.Closest == "":
		refuse("a join needs at least one key", `such as keys = ["id"]; or else give it a test of each pair, with where`, "keys")
	case j.Unique != "":
		refuse("unique is about keys, and this join has none", "to match each row at most once, set oneToOne = true", "unique")
	}
	if !j.filters() {
		return problems
	}
	if j.Closest != "" && !j.OneToOne {
		refuse("closest would change nothing, since any match decides a row of this "+j.JoinType+" join",
			"remove it, or set oneToOne = true so that the left rows compete for their matches", closestSetting)
	}
	if j.JoinType == "anti" && (j.MustMatch == leftSide || j.MustMatch == "both") {
		refuse("an anti join gives the left rows that have no match, so with this it could give none", "remove it, or use a semi join", "mustMatch")
	}
	for i, field := range j.OutputFields {
		if field.Side != leftSide {
			refuse("this "+j.JoinType+" join has only the left's columns", `for the right's too, use joinType = "inner" or "left"`, "outputFields", strconv.Itoa(i), "side")
		}
	}
	return problems
}

// condition is a join's where and closest, either of which may be nil.
type condition struct{ where, closest *formula.BoundPair }

func (j *join) bindCondition(ctx context.Context, env formula.Env, schemas [2]table.Schema) (c condition, err error) {
	where, closest, problems := j.pairExpressions(env.Info())
	if (where == nil) != (j.Where == "") || (closest == nil) != (j.Closest == "") {
		return c, sdk.Failf("formula", "%s", problems[0].Message)
	}
	if where != nil {
		if c.where, err = where.BindTest(ctx, env, schemas); err != nil {
			return condition{}, formula.FailureIn(err, whereSetting)
		}
	}
	if closest != nil {
		if c.closest, err = closest.BindScore(ctx, env, schemas); err != nil {
			c.close()
			return condition{}, formula.FailureIn(err, closestSetting)
		}
	}
	return c, nil
}

func (c condition) bound() []*formula.BoundPair {
	return slices.DeleteFunc([]*formula.BoundPair{c.where, c.closest}, func(b *formula.BoundPair) bool { return b == nil })
}

func (c condition) close() {
	for _, b := range c.bound() {
		b.Close()
	}
}

// columns returns the positions of those that are read on one side.
func (c condition) columns(side int) (positions []int) {
	for _, b := range c.bound() {
		positions = append(positions, b.Columns(side)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(positions)))
}

// shares is [formula.BoundPair.Shares] of where, and then of closest. So many of them are where's.
func (c condition) shares(side int, rows *table.Batch) (shares [][]float64, ofWhere int, _ error) {
	for _, b := range c.bound() {
		own, err := b.Shares(side, rows)
		if err != nil {
			return nil, 0, err
		}
		if shares = append(shares, own...); b == c.where {
			ofWhere = len(own)
		}
	}
	return shares, ofWhere, nil
}

// rowPairs is the left rows of some pairs, and their right rows.
type rowPairs [2][]int32

func (p *rowPairs) add(side int, own, other int32) {
	p[side], p[1-side] = append(p[side], own), append(p[1-side], other)
}

func (p rowPairs) len() int { return len(p[0]) }

func (p rowPairs) slice(start, end int) rowPairs { return rowPairs{p[0][start:end], p[1][start:end]} }

// pairsAtOnce is how many pairs an expression is evaluated on at a time.
const pairsAtOnce = 4096

// passing returns the pairs that pass where, in the memory of those that it is given.
func (c condition) passing(rows [2]*table.Batch, pairs rowPairs) (rowPairs, error) {
	if c.where == nil {
		return pairs, nil
	}
	passed := pairs.slice(0, 0)
	for start := 0; start < pairs.len(); start += pairsAtOnce {
		some := pairs.slice(start, min(start+pairsAtOnce, pairs.len()))
		truths, err := c.where.EvalPairs(rows, some)
		if err != nil {
			return passed, formula.FailureIn(err, whereSetting)
		}
		for i, holds := range truths.Bools() {
			if holds && !truths.IsNull(i) {
				passed.add(0, some[0][i], some[1][i])
			}
		}
	}
	return passed, nil
}

// scores returns nil without closest.
func (c condition) scores(rows [2]*table.Batch, pairs rowPairs) (*table.Column, error) {
	if c.closest == nil || pairs.len() == 0 {
		return nil, nil
	}
	scores, err := c.closest.EvalPairs(rows, pairs)
	return scores, formula.FailureIn(err, closestSetting)
}
