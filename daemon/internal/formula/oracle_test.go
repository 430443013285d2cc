package formula

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
)

// The oracle builds a random expression's text together with a closure that evaluates it for one row, in the
// plainest way. It shares no code with the evaluator. A value is nil, a number, a string, a bool or a []any.

type number struct {
	*big.Rat
	scale int
}

func wholeNumber(n int) number { return number{big.NewRat(int64(n), 1), 0} }

func (n number) trimmed() number {
	n.scale, _ = n.FloatPrec()
	return n
}

func (n number) rounded(scale int) number {
	r, _ := new(big.Rat).SetString(n.FloatString(scale)) // FloatString rounds a half away from zero
	return number{r, scale}
}

// rowError is the panic of a row that fails.
type rowError struct{}

func failsIf(wrong bool) {
	if wrong {
		panic(rowError{})
	}
}

func attempt(do func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (rowError{}) {
			panic(cause)
		}
	}()
	do()
	return true
}

// fitted holds a result to its type: 64 bits, or 38 digits with as many places as are left.
func (n number) fitted(typ string) number {
	if typ == "int" {
		failsIf(!n.Num().IsInt64())
		return n
	}
	for scale := min(n.scale, 38); scale >= 0; scale-- {
		if digits := strings.TrimLeft(strings.Replace(n.FloatString(scale), ".", "", 1), "-0"); len(digits) <= 38 {
			return n.rounded(scale)
		}
	}
	panic(rowError{})
}

func calculate(sign, typ string, a, b number) number {
	result, scale := new(big.Rat), max(a.scale, b.scale)
	failsIf((sign == "/" || sign == "%") && b.Sign() == 0)
	switch sign {
	case "+":
		result.Add(a.Rat, b.Rat)
	case "-":
		result.Sub(a.Rat, b.Rat)
	case "*":
		result, scale = result.Mul(a.Rat, b.Rat), a.scale+b.scale
	case "%":
		result.Quo(a.Rat, b.Rat)
		result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
		result.Sub(a.Rat, result.Mul(result, b.Rat))
	case "/":
		return number{result.Quo(a.Rat, b.Rat), 18}.fitted(typ).trimmed()
	}
	return number{result, scale}.fitted(typ)
}

func show(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case number:
		return v.FloatString(v.scale)
	case string:
		return `"` + v + `"`
	case []any:
		parts := make([]string, len(v))
		for i, element := range v {
			parts[i] = show(element)
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	return fmt.Sprint(v)
}

func canonical(v any) string {
	if n, ok := v.(number); ok {
		v = n.trimmed()
	}
	return strings.Trim(show(v), `"`)
}

func same(a, b any) bool { return (a == nil) == (b == nil) && canonical(a) == canonical(b) }

func compare(a, b any) int {
	if n, ok := a.(number); ok {
		return n.Cmp(b.(number).Rat)
	}
	return strings.Compare(canonical(a), canonical(b))
}

// plainRow holds a row's cells and the variables by name, its position as "#", and the named table's rows as "@".
type plainRow map[string]any

func (s plainRow) with(name string, v any) plainRow {
	inner := plainRow{}
	for key, value := range s {
		inner[key] = value
	}
	inner[name] = v
	return inner
}

type term struct {
	text string
	eval func(plainRow) any
}

// strict evaluates every argument, and gives null if any is null.
func strict(format string, do func(v []any) any, args ...term) term {
	return term{sprint(format, args...), func(s plainRow) any {
		values, null := make([]any, len(args)), false
		for i, arg := range args {
			values[i] = arg.eval(s)
			null = null || values[i] == nil
		}
		if null {
			return nil
		}
		return do(values)
	}}
}

func sprint(format string, args ...term) string {
	texts := make([]any, len(args))
	for i, arg := range args {
		texts[i] = arg.text
	}
	return fmt.Sprintf(format, texts...)
}

var (
	scalarTypes = []string{"int", "decimal", "text", "bool"}
	oracleTypes = []string{"int", "decimal", "text", "bool", "list<int>"}
	columnOf    = map[string]string{"int": "i", "decimal": "d", "text": "t", "bool": "b", "list<int>": "l"}
)

type generator struct {
	*rand.Rand
	variables [][2]string // name and type
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) value(typ string) any {
	switch typ {
	case "int":
		if g.IntN(20) == 0 {
			return wholeNumber(pick(g, 1<<62, -1<<62, 3_000_000_019))
		}
		return wholeNumber(g.IntN(7) - 2)
	case "decimal":
		text := pick(g, "0.0", "1.0", "1.50", "1.5", "-0.25", "2.005", "3.00", "92233720368547758.07", "-123456789012345678901.000000001")
		r, _ := new(big.Rat).SetString(text)
		return number{r, len(text) - strings.Index(text, ".") - 1}
	case "text":
		return pick(g, "", "a", "A", " a ", "1", "1.5", "01", "Éa", "long enough for two Words")
	case "bool":
		return g.IntN(2) == 0
	}
	list := []any{g.value("int")}
	for range g.IntN(3) {
		list = append(list, g.cell("int"))
	}
	return list
}

func (g *generator) cell(typ string) any {
	switch g.IntN(10) {
	case 0, 1:
		return nil
	case 2:
		if typ == "list<int>" {
			return []any{}
		}
	}
	return g.value(typ)
}

func (g *generator) within(name, typ, bodyType string, depth int) term {
	g.variables = append(g.variables, [2]string{name, typ})
	defer func() { g.variables = g.variables[:len(g.variables)-1] }()
	return g.term(bodyType, depth)
}

func (g *generator) leaf(typ string) term {
	if g.IntN(3) == 0 {
		v := g.value(typ)
		return term{"(" + show(v) + ")", func(plainRow) any { return v }}
	}
	name := columnOf[typ]
	for _, v := range g.variables {
		if v[1] == typ && g.IntN(3) > 0 {
			name = v[0]
		}
	}
	if typ == "int" && g.IntN(8) == 0 {
		return term{"rowIndex()", func(s plainRow) any { return s["#"] }}
	}
	return term{name, func(s plainRow) any { return s[name] }}
}

func (g *generator) term(typ string, depth int) term {
	if depth--; depth < 0 || g.IntN(6) == 0 {
		return g.leaf(typ)
	}
	if g.IntN(3) == 0 {
		return g.control(typ, depth)
	}
	switch typ {
	case "int":
		return g.intTerm(depth)
	case "decimal":
		return g.decimalTerm(depth)
	case "text":
		return g.textTerm(depth)
	case "bool":
		return g.boolTerm(depth)
	}
	return g.listTerm(depth)
}

func matching(s plainRow, column string, key any) (rows []plainRow) {
	for _, row := range s["@"].([]plainRow) {
		if key != nil && key != "" && same(row[column], key) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (g *generator) control(typ string, depth int) term {
	test, a, b := g.term("bool", depth), g.term(typ, depth), g.term(typ, depth)
	switch g.IntN(6) {
	case 0:
		return term{sprint("if(%s, %s, %s)", test, a, b), func(s plainRow) any {
			if test.eval(s) == true {
				return a.eval(s)
			}
			return b.eval(s)
		}}
	case 1:
		second := g.term("bool", depth)
		return term{sprint("ifs(%s, %s, %s, null, %s)", test, a, second, b), func(s plainRow) any {
			if test.eval(s) == true {
				return a.eval(s)
			} else if second.eval(s) == true {
				return nil
			}
			return b.eval(s)
		}}
	case 2:
		return term{sprint("coalesce(%s, %s)", a, b), func(s plainRow) any {
			if v := a.eval(s); v != nil {
				return v
			}
			return b.eval(s)
		}}
	case 3:
		return term{sprint("try(%s, %s)", a, b), func(s plainRow) (v any) {
			if attempt(func() { v = a.eval(s) }) {
				return v
			}
			return b.eval(s)
		}}
	case 4:
		name, valueType := "x"+strconv.Itoa(len(g.variables)), pick(g, oracleTypes...)
		value, body := g.term(valueType, depth), g.within(name, valueType, typ, depth)
		return term{sprint("let("+name+", %s, %s)", value, body), func(s plainRow) any { return body.eval(s.with(name, value.eval(s))) }}
	}
	column, key := columnOf[pick(g, scalarTypes...)], g.term(pick(g, scalarTypes...), depth)
	return term{sprint(`inputs().prop("t").find("`+column+`", %s).prop("`+columnOf[typ]+`")`, key), func(s plainRow) any {
		if rows := matching(s, column, key.eval(s)); rows != nil {
			return rows[0][columnOf[typ]]
		}
		return nil
	}}
}

func (g *generator) arithmetic(typ, sign string, a, b term) term {
	return strict("(%s "+strings.ReplaceAll(sign, "%", "%%")+" %s)", func(v []any) any { return calculate(sign, typ, v[0].(number), v[1].(number)) }, a, b)
}

func present(list any) (numbers []any) {
	for _, v := range list.([]any) {
		if v != nil {
			numbers = append(numbers, v)
		}
	}
	return numbers
}

func total(typ string, numbers []any) number {
	sum := wholeNumber(0)
	for _, n := range numbers {
		sum = calculate("+", typ, sum, n.(number))
	}
	return sum
}

func (g *generator) intTerm(depth int) term {
	list := g.term("list<int>", depth)
	switch g.IntN(7) {
	case 0:
		return strict("%s.sum()", func(v []any) any { return total("int", present(v[0])) }, list)
	case 1:
		return strict("%s.at(%s)", func(v []any) any {
			for i, element := range v[0].([]any) {
				if at := v[1].(number).Num().Int64(); at == int64(i) || at == int64(i-len(v[0].([]any))) {
					return element
				}
			}
			return nil
		}, list, g.term("int", depth))
	case 2:
		return strict("%s.max()", func(v []any) (best any) {
			for _, n := range present(v[0]) {
				if best == nil || compare(n, best) > 0 {
					best = n
				}
			}
			return best
		}, list)
	case 3:
		return strict("length(%s)", func(v []any) any { return wholeNumber(len([]rune(v[0].(string)))) }, g.term("text", depth))
	}
	return g.arithmetic("int", pick(g, "+", "-", "*", "%"), g.term("int", depth), g.term("int", depth))
}

func (g *generator) decimalTerm(depth int) term {
	a, b := g.term("decimal", depth), g.term(pick(g, "int", "decimal"), depth)
	switch g.IntN(7) {
	case 0:
		places := g.IntN(4)
		return strict("round(%s, "+strconv.Itoa(places)+")", func(v []any) any { return v[0].(number).rounded(min(places, v[0].(number).scale)) }, a)
	case 1:
		return strict("%s.avg()", func(v []any) any {
			if numbers := present(v[0]); numbers != nil {
				return calculate("/", "decimal", total("decimal", numbers), wholeNumber(len(numbers)))
			}
			return nil
		}, g.term("list<int>", depth))
	case 2, 3:
		a, b = b, a
	}
	return g.arithmetic("decimal", pick(g, "+", "-", "*", "/", "%"), a, b)
}

func (g *generator) textTerm(depth int) term {
	a, b := g.term(pick(g, "text", "text", "decimal", "bool"), depth), g.term("int", depth)
	switch g.IntN(4) {
	case 0:
		return strict("concat(%s, %s)", func(v []any) any { return canonical(v[0]) + canonical(v[1]) }, a, b)
	case 1:
		return strict("left(%s, %s)", func(v []any) any {
			runes := []rune(canonical(v[0]))
			return string(runes[:max(0, min(len(runes), int(v[1].(number).Num().Int64())))])
		}, a, b)
	}
	name := pick(g, "lower", "upper", "trim")
	change := map[string]func(string) string{"lower": strings.ToLower, "upper": strings.ToUpper, "trim": strings.TrimSpace}[name]
	return strict(name+"(%s)", func(v []any) any { return change(canonical(v[0])) }, a)
}

func (g *generator) boolTerm(depth int) term {
	a, b := g.term("bool", depth), g.term("bool", depth)
	switch g.IntN(7) {
	case 0:
		return term{sprint("(%s && !%s)", a, b), func(s plainRow) any { return a.eval(s) == true && b.eval(s) != true }}
	case 1:
		return term{sprint("(%s || %s)", a, b), func(s plainRow) any { return a.eval(s) == true || b.eval(s) == true }}
	case 2:
		a = g.term(pick(g, oracleTypes...), depth)
		return term{sprint("empty(%s)", a), func(s plainRow) any { text := show(a.eval(s)); return text == "null" || text == `""` || text == "[]" }}
	case 3, 4:
		a, b = g.term(pick(g, scalarTypes...), depth), g.term(pick(g, scalarTypes...), depth)
		return term{sprint("(%s == %s)", a, b), func(s plainRow) any { return same(a.eval(s), b.eval(s)) }}
	case 5:
		return strict("(%s <= %s)", func(v []any) any { return compare(v[0], v[1]) <= 0 }, g.term("text", depth), g.term("text", depth))
	}
	return strict("(%s > %s)", func(v []any) any { return compare(v[0], v[1]) > 0 }, g.term(pick(g, "int", "decimal"), depth), g.term(pick(g, "int", "decimal"), depth))
}

func (g *generator) listTerm(depth int) term {
	a := g.term("int", depth)
	switch g.IntN(5) {
	case 0:
		b := g.term("int", depth)
		return term{sprint("[%s, %s]", a, b), func(s plainRow) any { return []any{a.eval(s), b.eval(s)} }}
	case 1:
		return term{sprint(`inputs().prop("t").findAll("d", %s).map(current.prop("i"))`, a), func(s plainRow) any {
			list := []any{}
			for _, row := range matching(s, "d", a.eval(s)) {
				list = append(list, row["i"])
			}
			return list
		}}
	}
	name := pick(g, "map", "filter")
	list, body := g.term("list<int>", depth), g.within("current", "int", map[string]string{"map": "int", "filter": "bool"}[name], depth)
	return term{sprint("%s."+name+"(%s)", list, body), func(s plainRow) any {
		elements, ok := list.eval(s).([]any)
		if !ok {
			return nil
		}
		results := []any{}
		for _, element := range elements {
			if result := body.eval(s.with("current", element)); name == "map" {
				results = append(results, result)
			} else if result == true {
				results = append(results, element)
			}
		}
		return results
	}}
}
