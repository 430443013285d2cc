package join

import (
	"cmp"
	"regexp"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var leftCopy = regexp.MustCompile(`(?i)_left(_\d+)?\s*$`)

func (j *join) Needs(info sdk.Info) sdk.Needs {
	needs := sdk.Needs{Tables: map[string]sdk.Wanted{leftSide: j.given(leftSide, info.Wanted), rightSide: j.given(rightSide, info.Wanted)}}
	for _, side := range sides {
		for _, k := range j.Keys {
			wanted := needs.Tables[side].With(k.on(side))
			if expression, _ := formula.CheckExpression(k.on(side), info); expression != nil {
				own := expression.Needs(info)
				needs, wanted = needs.Or(own), wanted.Or(own.Rows)
			}
			needs.Tables[side] = needs.Tables[side].Or(wanted)
		}
	}
	where, closest, _ := j.pairExpressions(info)
	for _, pair := range []*formula.Pair{where, closest} {
		if pair != nil {
			needs = needs.Or(pair.Needs(info))
		}
	}
	return needs
}

// given returns the columns of a side that may become wanted ones.
func (j *join) given(side string, wanted sdk.Wanted) sdk.Wanted {
	if len(j.OutputFields) > 0 {
		listed := sdk.Only()
		for _, field := range j.OutputFields {
			mayBeWanted := !wanted.Only || wanted.Widened || wanted.Has(cmp.Or(field.Rename, field.Field))
			if field.Side == eitherSide || (field.Side == side && mayBeWanted) {
				listed = listed.With(field.Field)
			}
		}
		return listed
	}
	if j.filters() && side == leftSide {
		return wanted.With()
	} else if j.filters() {
		return sdk.Only()
	}
	given := wanted
	if side == leftSide && !wanted.Only {
		given = sdk.Wanted{} // a column that is dropped may live on as its copy
	}
	for i := 0; side == leftSide && wanted.Only && i < len(wanted.Names); i++ {
		given = given.With(leftCopy.ReplaceAllString(wanted.Names[i], ""))
	}
	given.Widened = true // where both sides have a column
	return given
}

// leaveUnread settles the output's columns, and has the sides let go of every cell that is no plain key, is not tested and gives none.
func (o *output) leaveUnread(wanted sdk.Wanted, left, right *side) {
	kept := [2]map[int]bool{{}, {}}
	for _, c := range o.columns {
		mayFail := c.Left >= 0 && c.Right >= 0 && stacking.Innermost(c.TrueType()) == table.Float
		if wanted.Keeps(c.Field) || mayFail {
			kept[0][c.Left], kept[1][c.Right] = true, true
		} else {
			c.Field = c.AsUnread()
		}
		o.schema = append(o.schema, c.Field)
	}
	for i, s := range []*side{left, right} {
		for _, part := range s.parts {
			kept[i][part.column] = true
		}
		for _, at := range s.tested {
			kept[i][at] = true
		}
		for at, field := range s.source.Schema() {
			if !kept[i][at] {
				field = field.AsUnread()
			}
			s.schema = append(s.schema, field)
		}
	}
}
