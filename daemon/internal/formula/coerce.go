package formula

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk/table"
)

var (
	anything      = need{coerce: (*call).notTable} // a row stays a row
	aValue        = need{coerce: (*call).value}
	aPrintable    = need{coerce: (*call).printable}
	anOrderedList = need{coerce: func(c *call, arg *node) *node { return c.ordered(aValueList.coerce(c, arg)) }}
	anOrdered     = need{coerce: func(c *call, arg *node) *node { return c.ordered(c.value(arg)) }}
	aSingle       = need{coerce: (*call).single}
	aText         = need{coerce: (*call).text}
	aTextOnly     = need{coerce: (*call).textOnly}
	aNumber       = need{coerce: (*call).number}
	aWhole        = need{coerce: (*call).wholeNumber}
	aMoment       = need{coerce: (*call).moment}
	aTest         = need{coerce: (*call).test}
	aList         = need{coerce: (*call).list}
	aValueList    = need{coerce: func(c *call, arg *node) *node { return c.printable(c.list(arg)) }}
	aName         = need{role: nameRole}
	aVariable     = need{role: variableRole}
	aStatement    = need{role: statementRole}
	asItIs        = need{}
)

func (n need) as(r role) need {
	n.role = r
	return n
}

func (n need) checkedBy(valid func(string) error) need {
	n.valid = valid
	return n
}

func (c *call) mismatch(arg *node, wanted, fix string) *node {
	switch {
	case arg.isTable:
		fix = "use rows(), find or findAll on it"
	case arg.rowsOf != nil && arg.typ.IsList():
		fix = `pick one with first(), or read a column of each with map(current.prop("name"))`
	case arg.rowsOf != nil:
		fix = `read one of its columns with .prop("name")`
	case arg.typ.IsList():
		fix = "use first(), sum() or join() on it; after groupBy every column is a list"
	}
	found := arg.String()
	if !arg.literal.IsNull() {
		found += " (" + convert.Show(arg.literal) + ")"
	}
	c.reject(arg.span, "%s", strings.TrimSuffix(fmt.Sprintf("expected %s, but found %s; %s", wanted, found, fix), "; "))
	return nil
}

func unexpected(v table.Value, wanted string) error {
	return fmt.Errorf("expected %s, but found %s", wanted, convert.Show(v))
}

func (c *call) notTable(arg *node) *node {
	if arg.isTable {
		return c.mismatch(arg, "a value", "")
	}
	return arg
}

// value turns rows into JSON records.
func (c *call) value(arg *node) *node {
	switch {
	case c.notTable(arg).rowsOf == nil:
		return arg
	case arg.typ.IsList():
		return c.onElements(arg, c.value)
	}
	return c.on(arg).records(arg.rowsOf)
}

// printable is value for one that may be written out as text, which for a list can be far longer than the list.
func (c *call) printable(arg *node) *node {
	if arg = c.value(arg); !arg.typ.IsList() {
		return arg
	}
	checked := *arg
	checked.run = func(f *frame) *table.Column {
		lists := arg.run(f)
		leaves := lists
		for leaves.Type().IsList() {
			leaves = leaves.Elems().Slice(int(leaves.Offsets()[0]), int(leaves.Offsets()[leaves.Len()]))
		}
		// Only a float's text, of up to 330 bytes, is out of all proportion to its slot.
		size := 0
		for _, x := range leaves.Floats() {
			if x = max(x, -x); x > 1e21 || (x != 0 && x < 1e-21) {
				size += 330
			}
		}
		f.afford(size)
		return lists
	}
	return &checked
}

func (c *call) single(arg *node) *node {
	if arg.rowsOf != nil || arg.typ.IsList() {
		return c.mismatch(arg, "a single value", "")
	}
	return arg
}

func (c *call) text(arg *node) *node {
	text := *c.canonical(c.single(arg))
	text.literal = arg.literal
	return &text
}

// textOnly refuses a number, since taking out what looks like a thousands mark would turn 1234.5 into 12345.
func (c *call) textOnly(arg *node) *node {
	if c.strict && arg.typ.IsNumber() {
		return c.mismatch(arg, "text", "it is a number already, and needs no cleaning; to change its digits, use toText() on it")
	}
	return c.text(arg)
}

// fromJSON reads a json value as the type that its use needs.
func (c *call) fromJSON(arg *node, typ table.Type, wanted string) *node {
	return c.on(arg).mapsValue(typ, func(v table.Value) (table.Value, error) {
		if v = convert.Unwrap(v); v.Type() != typ {
			if v.Type() == table.Text {
				return v, fmt.Errorf("expected %s, but found the text %s", wanted, convert.Show(v))
			}
			return v, unexpected(v, wanted)
		}
		return v, nil
	})
}

func (c *call) number(arg *node) *node {
	switch {
	case arg.rowsOf != nil:
	case arg.typ.IsNumber():
		return arg
	case arg.typ == table.Null:
		return c.widen(arg, table.Int)
	case arg.typ == table.JSON:
		return c.fromJSON(arg, table.Decimal, "a number")
	case arg.typ.IsTime():
		return c.mismatch(arg, "a number", "use addDays or dateDiff on dates")
	}
	return c.mismatch(arg, "a number", "convert it with toNumber")
}

func (c *call) wholeNumber(arg *node) *node {
	if arg = c.number(arg); arg.typ == table.Int {
		return arg
	}
	return c.on(arg).mapsValue(table.Int, func(v table.Value) (table.Value, error) { return convert.To(v, table.Int) })
}

func (c *call) test(arg *node) *node {
	switch {
	case arg.rowsOf != nil:
	case arg.typ == table.Bool, arg.typ == table.Null:
		return c.widen(arg, table.Bool)
	case arg.typ == table.JSON:
		return c.fromJSON(arg, table.Bool, "true or false")
	}
	if arg.rowsOf != nil || arg.typ.IsList() {
		c.reject(arg.span, "expected true or false, but found %s; to ask whether there is any, use not(empty(…))", arg.kind)
	}
	return c.mismatch(arg, "true or false", "compare it with something, or use empty or toBool")
}

func (c *call) list(arg *node) *node {
	switch {
	case arg.isTable:
	case arg.typ.IsList():
		return arg
	case arg.typ == table.Null:
		return c.widen(arg, table.ListOf(table.Null))
	case arg.typ == table.JSON:
		return c.on(arg).keepsStyle(table.ListOf(table.JSON), func(in *operands) *table.Column {
			return in.values(table.ListOf(table.JSON), func(i int) (table.Value, error) {
				if !strings.HasPrefix(in.text(0, i), "[") {
					return table.Value{}, unexpected(in.value(0, i), "a list")
				}
				return table.ListValue(convert.Elements(in.text(0, i))), nil
			})
		})
	}
	return c.mismatch(arg, "a list", "make one with split, [a, b] or groupBy")
}

// keepsStyle makes the node of a kernel that gives the same value in another type.
func (c *call) keepsStyle(typ table.Type, compute kernel) *node {
	return c.computes(typ, func(in *operands) *table.Column { return compute(in).WithStyles(in.args[0].Styles()) })
}

// widen converts to a type that table.Widen or unify gave.
func (c *call) widen(arg *node, to table.Type) *node {
	return c.widenBy(table.Value.AppendWritten, arg, to)
}

// canonical gives any value's canonical text.
func (c *call) canonical(arg *node) *node {
	return c.widenBy(table.Value.AppendCanonical, arg, table.Text)
}

func (c *call) widenBy(write func(table.Value, []byte) []byte, arg *node, to table.Type) *node {
	switch {
	case arg.typ == to:
		return arg
	case arg.typ.IsList() && to.IsList():
		return c.onElements(arg, func(element *node) *node { return c.widen(element, to.Elem()) })
	case arg.typ != table.Null && (to == table.Text || to == table.JSON):
		if to == table.JSON {
			write = table.Value.AppendJSON
		}
		return c.on(c.printable(arg)).keepsStyle(to, func(in *operands) *table.Column {
			return in.texts(to, func(dst []byte, i int) ([]byte, error) { return write(in.value(0, i), dst), nil })
		})
	}
	return c.on(arg).keepsStyle(to, func(in *operands) *table.Column {
		if wide, err := in.args[0].Widen(to); err == nil {
			return wide
		}
		return in.values(to, func(i int) (table.Value, error) {
			wide, err := in.args[0].Slice(i, i+1).Widen(to)
			if err != nil {
				return table.Value{}, err
			}
			return wide.Value(0), nil
		})
	})
}

// unify brings values that may end up in one cell to one kind.
func (c *call) unify(args []*node) (kind, []*node) {
	var k kind
	sameRows := true
	for _, arg := range args {
		if arg.rowsOf != nil {
			k = arg.kind
		}
	}
	for _, arg := range args {
		sameRows = sameRows && (arg.kind == k || (arg.rowsOf == nil && holdsOnlyNulls(arg.typ) && arg.typ.Depth() <= k.typ.Depth()))
	}
	unified := make([]*node, len(args))
	if copy(unified, args); k.rowsOf == nil || !sameRows {
		k = kind{}
		for i, arg := range args {
			unified[i] = c.value(arg)
			if err := table.Clash(k.typ, unified[i].typ); err != nil {
				c.reject(arg.span, "%v", err)
			}
			if arg.literal.Type() != table.Text || k.traits.StrayWord == "" {
				k.traits = stacking.Field(k.field(""), unified[i].field("")).Traits
			}
			k.typ = widest(k.typ, unified[i].typ)
		}
	}
	for i, arg := range unified {
		c.noteText(arg.typ, k.typ, "values")
		unified[i] = c.widen(arg, k.typ)
	}
	return k, unified
}

func holdsOnlyNulls(typ table.Type) bool { return stacking.Innermost(typ) == table.Null }

// widest is table.Widen, but for json beside a number, say, which stays json so that it can still be read as one.
func widest(a, b table.Type) table.Type {
	switch {
	case a.IsList() && b.IsList():
		return table.ListOf(widest(a.Elem(), b.Elem()))
	case (a == table.JSON && b != table.Text) || (b == table.JSON && a != table.Text):
		return table.JSON
	}
	return table.Widen(a, b)
}

// noteText logs, once for a statement, that values of another type become text.
func (b *binder) noteText(from, to table.Type, what string) {
	if from != to && !holdsOnlyNulls(from) && stacking.Innermost(to) == table.Text && b.noted != what {
		b.noted = what
		b.log().Info(what+" become text, since their types differ", "line", max(b.whole.line, 1), "from", from.String())
	}
}
