package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var typeNames = []string{"bool", "int", "decimal", "float", "text", "date", "timestamp", "bytes", "json", "list<text>"}

type property struct {
	Name     string        `required:"true" help:"The column's name."`
	Source   string        `names:"tableColumn" help:"Where its values come from: field, or handle.field. By default, its name."`
	Type     string        `help:"The type to convert to, such as int or list<text>. By default, the source's."`
	Required bool          `help:"No cell may be null or empty text."`
	Default  table.Value   `help:"What replaces a null, before any rule."`
	Unique   bool          `help:"No value may repeat."`
	Enum     []table.Value `help:"The values that are allowed."`
	Pattern  string        `help:"A regular expression (RE2) that must occur in each value. Anchor it with ^ and $."`
	Min      table.Value   `help:"The least value that is allowed."`
	Max      table.Value   `help:"The greatest value that is allowed."`
	Level    string        `default:"error" enum:"error,warning,info" help:"The level of the exception that a broken rule raises."`

	position string // in the list of properties
}

func (p *property) source() string { return cmp.Or(p.Source, p.Name) }

func (p *property) sourceSetting() string {
	if p.Source == "" {
		return "name"
	}
	return "source"
}

func (p *property) place(setting string) sdk.Place { return sdk.At("properties", p.position, setting) }

func (p *property) problem(setting, format string, args ...any) sdk.Problem {
	return sdk.Problem{Place: p.place(setting), Message: fmt.Sprintf(format, args...)}
}

func (p *property) check() []sdk.Problem {
	// Without a type, what its values must be waits for the source's.
	_, problems := p.compile(table.Null)
	if strings.TrimSpace(p.Name) == "" {
		problems = append(problems, p.problem("name", "a property's name cannot be empty"))
	}
	return problems
}

// compiler gathers a property's rules, and the mistakes in them.
type compiler struct {
	rules
	typeKnown bool
	problems  []sdk.Problem
}

func (c *compiler) reject(setting, format string, args ...any) {
	c.problems = append(c.problems, c.problem(setting, "property %q: %s", c.Name, fmt.Sprintf(format, args...)))
}

// compile prepares the rules for a source of that type.
func (p *property) compile(source table.Type) (*rules, []sdk.Problem) {
	c := &compiler{rules: rules{property: p, typ: table.Widen(source, p.Default.Type())}, typeKnown: source != table.Null}
	c.level, _ = table.ParseLevel(p.Level)
	var err error
	switch p.Type {
	case "":
		// A default such as "2026-01-01" is a date in a column of dates.
		if same, err := convert.To(p.Default, source); c.typ == table.Text && err == nil && !same.IsNull() && same.String() == p.Default.String() {
			c.typ = source
		}
		// Nor does "0.00" make text of a column of numbers.
		if number, ok := table.ParseDec(p.Default.Text()); c.typ == table.Text && source.IsNumber() && ok && number.String() == p.Default.Text() {
			c.typ = table.Widen(source, table.Decimal)
		}
	case "list":
		c.typ, c.typeKnown = source, true
		if !source.IsList() {
			c.typ = table.ListOf(table.JSON)
		}
	default:
		c.typ, err = table.ParseType(p.Type)
		c.typeKnown = err == nil
		if err != nil {
			c.reject("type", "there is no type %q; %s", p.Type, suggest.Hint(p.Type, "the types", typeNames))
		}
	}
	c.fallback = p.Default
	if err == nil {
		c.fallback = c.convert("default", p.Default)
	}
	if p.Pattern != "" {
		if c.pattern, err = regexp.Compile(p.Pattern); err != nil {
			c.reject("pattern", "%v", err)
		}
	}
	c.compileEnum()
	c.least, c.most = c.bound("min", p.Min), c.bound("max", p.Max)
	if ordersWith(c.least.Type(), c.most.Type()) && compare(c.least, c.most) > 0 {
		c.reject("min", "its min, %s, is above its max, %s", convert.Show(c.least), convert.Show(c.most))
	}
	if p.Unique {
		c.seen = table.NewKeySet(c.typ)
	}
	return &c.rules, c.problems
}

func (c *compiler) convert(setting string, value table.Value) table.Value {
	converted, err := convert.To(value, c.typ)
	if err != nil {
		c.reject(setting, "its %s does not fit its type: %v", setting, err)
	}
	return converted
}

func (c *compiler) compileEnum() {
	if c.Enum == nil {
		return
	}
	if len(c.Enum) == 0 {
		c.reject("enum", "its enum allows no value at all")
	}
	c.allowed = map[string]bool{}
	const mostShown = 10
	var shown []string
	for i, value := range c.Enum {
		if i < mostShown {
			shown = append(shown, convert.Show(value))
		} else if i == mostShown {
			shown = append(shown, "…")
		}
		// A source's own type varies with its data, so only a type that was asked for can rule a value out.
		if c.Type != "" && c.typeKnown {
			value = c.convert("enum", value)
		} else if converted, err := convert.To(value, c.typ); err == nil && table.Matches(converted, value) {
			value = converted
		}
		c.allowed[value.String()] = true
	}
	c.choices = strings.Join(shown, ", ")
}

// bound returns a min or max as a value that the column's cells can be compared with.
func (c *compiler) bound(setting string, value table.Value) table.Value {
	switch {
	case value.IsNull(), !c.typeKnown && ordersWith(value.Type(), value.Type()), ordersWith(value.Type(), c.typ):
		return value
	case !c.typeKnown:
		c.reject(setting, "its %s must be a number, date, timestamp or text", setting)
	case c.typ == table.Text:
		c.reject(setting, "its %s is of type %s, but its values are text; give it that type, or use pattern to limit a length", setting, value.Type())
	case !ordersWith(c.typ, c.typ):
		c.reject(setting, "values of type %s have no order, so it takes no %s", c.typ, setting)
	default:
		return c.convert(setting, value)
	}
	return table.Value{}
}

func ordersWith(a, b table.Type) bool {
	return (a.IsNumber() && b.IsNumber()) || (a.IsTime() && b.IsTime() && table.Clash(a, b) == nil) || (a == table.Text && b == table.Text)
}

// compare orders two values whose types order with each other.
func compare(a, b table.Value) int {
	switch {
	case a.Type() == table.Text:
		return strings.Compare(a.Text(), b.Text())
	case a.Type() == table.Float, b.Type() == table.Float:
		return cmp.Compare(a.Float(), b.Float())
	case a.Type() == b.Type() && a.Type() != table.Decimal:
		return cmp.Compare(a.Int(), b.Int())
	case a.Type().IsNumber():
		return a.Decimal().Compare(b.Decimal())
	}
	return a.Time().Compare(b.Time())
}
