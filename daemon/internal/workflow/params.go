package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// loadParams settles the plain parameters, and then each computed one once those that it reads are settled.
func (l *loader) loadParams(params *item) {
	var declared, computed []entry
	if l.is(params, tableItem, "params") {
		declared = params.entries
	}
	for _, param := range declared {
		l.params = append(l.params, param.key)
	}
	overrides := l.overrides()
	inForce := func(param entry) *item { return cmp.Or(overrides[param.key].value, param.value) }
	settle := func(param entry) {
		if with, isOverridden := overrides[param.key]; isOverridden {
			l.paramsReadLastSuccess = l.paramsReadLastSuccess || readsLastSuccess(with.value)
			l.loadOverride(param, with)
		} else {
			l.loadParam(param, table.Null)
		}
	}
	for _, param := range declared {
		if inForce(param).kind == tableItem {
			computed, l.computed = append(computed, param), append(l.computed, param.key)
		} else {
			settle(param)
		}
	}
	for len(computed) > 0 {
		// If none is ready, the first says why.
		next := max(0, slices.IndexFunc(computed, func(param entry) bool {
			expression, _ := formula.CheckConstant(cmp.Or(inForce(param).child("formula"), inForce(param)).text, l.baseInfo())
			return expression != nil
		}))
		settle(computed[next])
		computed = slices.Delete(computed, next, next+1)
	}
	for _, name := range slices.Sorted(maps.Keys(l.options.Params)) {
		if _, declared := l.workflow.Params.Get(name); !declared {
			l.add(Location{File: l.source.path}, sdk.Problem{
				Message: fmt.Sprintf("parameter %q is not declared in [params]", name),
				Hint:    suggest.Hint(name, "the parameters", l.workflow.Params.Names()),
			})
		}
	}
}

// loadParam takes the type that the value must have, or null for any.
func (l *loader) loadParam(param entry, wanted table.Type) {
	text, given := l.options.Params[param.key]
	var value table.Value
	var typ table.Type
	if param.value.kind == tableItem {
		value, typ = l.computeParam(param, given)
	} else {
		value = l.cell(param.value)
		typ = value.Type()
	}
	if wanted != table.Null && wanted != typ {
		if typ = wanted; !given {
			value = l.converted(param, ParamSpelling(value), typ)
		}
	}
	if earlier, has := l.options.Defaults[param.key]; has && earlier != ParamSpelling(value) {
		if parsed, err := parseParam(earlier, typ); err == nil {
			value = parsed
		}
	}
	if given {
		value = l.converted(param, text, typ)
	} else if param.value.pattern != "" {
		l.patterns[param.key] = param.value.pattern
	}
	l.workflow.Params = append(l.workflow.Params, table.Named{Name: param.key, Value: value})
	l.workflow.Declared = append(l.workflow.Declared, Param{Name: param.key, Type: typ.String()})
}

func (l *loader) converted(param entry, text string, typ table.Type) table.Value {
	value, err := parseParam(text, typ)
	if err != nil {
		l.reject(param.at, "a parameter takes the type of its default", "parameter %q is of type %s, so it cannot be %q", param.key, typ, text)
	}
	return value
}

func (l *loader) computeParam(param entry, onlyType bool) (value table.Value, typ table.Type) {
	owner := fmt.Sprintf("computed parameter %q", param.key)
	l.rejectUnknownKeys(param.value, owner, "formula")
	if len(param.value.entries) == 0 {
		l.reject(param.at, "", "%s needs a formula", owner)
	}
	info := l.baseInfo()
	expression := l.expression(param.value.child("formula"), "formula", info, formula.CheckConstant)
	if expression == nil {
		return value, typ
	}
	bound, err := expression.Bind(context.Background(), formula.NoTables(info), nil)
	if err == nil {
		defer bound.Close()
		if typ = bound.Type(); !onlyType {
			value, err = expression.Value(context.Background(), formula.NoTables(info))
		}
	}
	if err != nil {
		failure := &sdk.Failure{}
		errors.As(err, &failure)
		l.add(expression.Locate(failure.Place), sdk.Problem{Message: owner + ": " + err.Error()})
	}
	return value, typ
}

// ParamSpelling returns a parameter's value as a text that reads back as the same. A version such as 1.10 keeps its zero.
func ParamSpelling(value table.Value) string {
	if value.Type() == table.Decimal {
		return value.Decimal().String()
	}
	return value.String()
}

// ParamText returns a JSON value as --param would give it: a text's content, or anything else as it is written.
// Null gives no value.
func ParamText(value json.RawMessage) (text string, given bool) {
	if json.Unmarshal(value, &text) != nil {
		return string(value), true
	}
	return text, string(value) != "null"
}

// parseParam reads a value given from outside. A list is given as JSON.
func parseParam(text string, typ table.Type) (table.Value, error) {
	switch {
	case typ == table.Text || typ == table.Null:
		return table.TextValue(text), nil
	case typ.IsList():
		return parseListParam(text, typ.Elem())
	}
	value, err := convert.To(table.TextValue(text), typ)
	if err == nil && value.IsNull() {
		err = errors.New("it is empty")
	} else if micros, isTime := table.ParseTimestamp(strings.TrimSpace(text)); isTime && typ == table.Date && micros%(24*time.Hour).Microseconds() != 0 {
		err = errors.New("it has a time of day") // its date would depend on the zone
	}
	return value, err
}

func parseListParam(text string, elemType table.Type) (table.Value, error) {
	var written []json.RawMessage
	if json.Unmarshal([]byte(text), &written) != nil || written == nil {
		return table.Value{}, errors.New("it is not a JSON list")
	}
	if elemType == table.Null {
		return tagged.ParseValue([]byte(text))
	}
	elems := table.NewBuilder(elemType, len(written))
	for _, value := range written {
		text, given := ParamText(value)
		if !given {
			elems.Append(table.Value{})
			continue
		}
		if elemType == table.JSON {
			text = string(value)
		}
		elem, err := parseParam(text, elemType)
		if err != nil || elem.Type() != elemType {
			return elem, errors.New("an element is of another type")
		}
		elems.Append(elem)
	}
	return table.ListValue(elems.Finish()), nil
}
