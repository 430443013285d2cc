package join

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var (
	callStart = regexp.MustCompile(`^\s*([A-Za-z]\w*)\(`)
	// Such as count(*) or Min(€): a header, since what is in the brackets is no list of arguments.
	closedCall = regexp.MustCompile(`^\w+\([^(),'"]*\)$`)
)

// checkKey cannot know the columns, and any text may name one, such as "Trade Id" or "Price(USD)". So a key that is
// no valid expression is a mistake only if it starts by calling a function, or a near miss of one.
func checkKey(text string, info sdk.Info) []sdk.Problem {
	call := callStart.FindStringSubmatch(text)
	if call == nil || !suggest.IsSlipFor(call[1], formula.FunctionNames()) {
		return nil
	}
	if _, mistakes := syntax.Expression(text); mistakes != nil && closedCall.MatchString(text) {
		return nil
	}
	_, problems := formula.CheckExpression(text, info)
	for i := range problems {
		if problems[i].Hint != "" {
			problems[i].Hint += "\n"
		}
		problems[i].Hint += fmt.Sprintf("if this is the name of a column, write prop(%q)", text)
	}
	return problems
}

// keyPart is one side of one entry of a join's keys.
type keyPart struct {
	typ        table.Type
	column     int            // -1 for an expression, or in a table with no columns
	expression *formula.Bound // nil for a column
	constant   bool           // the expression reads no column
	setting    []string
}

func bindKey(ctx context.Context, op sdk.Op, k key, position int, side string, schema table.Schema) (keyPart, error) {
	text := k.on(side)
	part := keyPart{column: schema.Find(text), setting: []string{"keys", strconv.Itoa(position), side}}
	if part.column >= 0 {
		part.typ = schema[part.column].Type
	}
	if part.column >= 0 || len(schema) == 0 {
		return part, nil
	}
	expression, problems := formula.CheckExpression(text, op.Info())
	if expression == nil {
		_, missing := schema.Lookup(text)
		return part, formula.FailureIn(sdk.Failf(codeColumns, "the %s side has %v\nnor is it a formula: %s", side, missing, problems[0].Message), part.setting...)
	}
	constant, _ := formula.CheckConstant(text, op.Info())
	part.constant = constant != nil
	var err error
	if part.expression, err = expression.Bind(ctx, op, schema); err != nil {
		return part, formula.FailureIn(err, part.setting...)
	}
	part.typ = part.expression.Type()
	return part, nil
}

// refuseConstantKeys finds a header that is not there, such as 2026 or 2026-03, which is also a formula and would pair
// every row with every other. A constant that picks rows by a column of the other side is allowed, if it is in
// quotes, calls a function, or stands beside a key that reads a column.
func (j *join) refuseConstantKeys(left, right *side) error {
	if j.replayed {
		return nil
	}
	for _, s := range []*side{left, right} {
		readsNoColumn := !slices.ContainsFunc(s.parts, func(part keyPart) bool { return !part.constant })
		for i, key := range j.Keys {
			text := key.on(s.name)
			var fix string
			switch {
			case !s.parts[i].constant:
				continue
			case key.Left == key.Right, left.parts[i].constant && right.parts[i].constant:
				fix = `to pair every row with every other, give both sides a column with setProp("all", 1), and join on that`
			case readsNoColumn && !strings.ContainsAny(text, `"'(`):
				fix = fmt.Sprintf("for the value itself, write (%s)", text)
			default:
				continue
			}
			_, missing := s.source.Schema().Lookup(text)
			failure := sdk.Failf(codeColumns, "the %s side has %v\nas a formula, that key would be the same for every row; %s", s.name, missing, fix)
			return formula.FailureIn(failure, s.parts[i].setting...)
		}
	}
	return nil
}

func (k keyPart) values(batch *table.Batch, firstRow int64) (*table.Column, error) {
	if k.expression == nil {
		return batch.Column(k.column), nil
	}
	values, err := k.expression.Eval(batch, firstRow)
	return values, formula.FailureIn(err, k.setting...)
}
