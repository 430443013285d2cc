package syntax

import (
	"fmt"
	"strings"
	"testing"
)

// tree writes a node with its structure spelled out.
func tree(n *Node) string {
	args := make([]string, len(n.Args))
	for i, arg := range n.Args {
		args[i] = tree(arg)
	}
	switch n.Kind {
	case Literal:
		return string(n.Value.AppendJSON(nil))
	case Name:
		return n.Name
	case List:
		return "[" + strings.Join(args, " ") + "]"
	case Field:
		return "(. " + strings.Join(args, " ") + ")"
	}
	return "(" + strings.Join(append([]string{n.Name}, args...), " ") + ")"
}

func parsed(source string) string {
	statements, mistakes := Statements(source)
	var lines []string
	for _, n := range statements {
		lines = append(lines, fmt.Sprintf("%d:%s", n.Line, tree(n)))
	}
	for _, m := range mistakes {
		lines = append(lines, fmt.Sprintf("«%s» %s", source[m.Start:m.End], m.Message))
	}
	return strings.Join(lines, " ")
}

func TestStatements(t *testing.T) {
	for source, want := range map[string]string{
		"a || b and !c == -d.f() + e * g < h":    "1:(or a (and b (equal (not c) (< (+ (-a (f d)) (* e g)) h))))",
		"a - b - c / d % e":                      "1:(- (- a b) (% (/ c d) e))",
		`x.PROP("a").f(1.50, [null, TRUE])`:      `1:(f (. x "a") 1.50 [null true])`,
		"and(a, b) or or(c, d)":                  "1:(or (and a b) (or c d))",
		"a()b();; c() // d()\r\n e()\n  .f()":    "1:(a) 1:(b) 1:(c) 2:(f (e))",
		"a('two\nlines')\ngröße_2()":             `1:(a "two\nlines") 3:(größe_2)`,
		"a(1,\nb(2)":                             "«(» this ( is never closed",
		"a(1\nb(2)":                              "«b» expected a comma or ), but found b",
		"a(1 +":                                  "«+» the formula ends where a value should come",
		"a('x)\nb()":                             "«'x)» this text is never closed",
		"a(x.y)\nb(1 = 2)\nc(); ) ; d(2nd)\ne()": `3:(c) 4:(e) «y» expected ( after .y «=» unexpected "=" «)» expected a value, but found ) «2nd» this is neither a number nor a name`,
		`a("\ud83d")`:                            `«"\ud83d"» this text is not valid Unicode`,
		"a(1e999)":                               "«1e999» overflow: this number is too large for a float",
	} {
		if got := parsed(source); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestDepth(t *testing.T) {
	for _, wrap := range [][2]string{{"(", ")"}, {"[", "]"}, {"f(", ")"}, {"-", ""}, {"", "+1"}, {"", ".f()"}} {
		for depth, valid := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 200_000: false} {
			_, mistakes := Expression(strings.Repeat(wrap[0], depth) + "1" + strings.Repeat(wrap[1], depth))
			if valid != (mistakes == nil) || (!valid && !strings.Contains(mistakes[0].Message, "200 deep")) {
				t.Errorf("%q at a depth of %d gives %v", wrap, depth, mistakes)
			}
		}
	}
}

func TestLength(t *testing.T) {
	source := "a()" + strings.Repeat(" ", MaxSource-3)
	if got := parsed(source) + " " + parsed(source+" "); got != "1:(a) «a» the formula is longer than 1 MB" {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`setProp("a", x.f(1.5e3, [-2, 'b\u00e9']) >= 3 && !y) // c`, "a(;\nb(\"", "((1).prop(", "", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		inside := func(s Span) {
			if s.Start < 0 || s.End <= s.Start || s.End > max(1, len(source)) {
				t.Fatalf("the span %v is not inside %q", s, source)
			}
		}
		var walk func(n *Node, depth int)
		walk = func(n *Node, depth int) {
			inside(n.Span)
			if inside(n.Mark); depth > MaxDepth {
				t.Fatalf("%q is too deep", source)
			}
			for _, arg := range n.Args {
				walk(arg, depth+1)
			}
		}
		statements, mistakes := Statements(source)
		expression, more := Expression(source)
		if (expression == nil) == (more == nil) {
			t.Fatalf("%q gives both or neither of an expression and a mistake", source)
		}
		for _, n := range statements {
			walk(n, 0)
		}
		for _, mistake := range append(mistakes, more...) {
			inside(mistake.Span)
		}
	})
}
