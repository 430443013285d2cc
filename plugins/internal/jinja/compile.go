package jinja

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

const maxSourceBytes = 1 << 20

// program is a template that is ready to render.
type program struct {
	setting []string
	source  string
	body    statement
	escape  bool
	escaper func(string) string // nil for HTML
	reads   map[string]bool     // every name that it reads
	bound   map[string]bool     // every name that it sets, anywhere
}

// place finds a token in the setting. A token's offset counts each line break as one byte.
func (p *program) place(token *tokens.Token) sdk.Place {
	offset := 0
	for range token.Pos {
		if strings.HasPrefix(p.source[offset:], "\r\n") {
			offset++
		}
		offset = min(offset+1, len(p.source))
	}
	offset = max(min(offset, len(p.source)-1), 0)
	return sdk.Place{Setting: p.setting, Offset: offset, Length: max(min(len(token.Val), len(p.source)-offset), 1)}
}

// compiler turns gonja's tree into functions, and gathers the mistakes that can be seen without any rows.
type compiler struct {
	program
	info     sdk.Info
	problems []sdk.Problem

	bracketDepths map[*tokens.Token]int
	tag           *tokens.Token // the one being parsed or compiled
	nesting       int
	loops         int

	guarded map[string]bool // names that it somewhere allows to be undefined
	used    []*tokens.Token
	members []member
}

// member is a use such as inputs.orders.
type member struct {
	of, name string
	at       *tokens.Token
	guarded  bool // by default, or by a test of whether it is defined
}

// compile returns nil if there are problems.
func compile(s Source, info sdk.Info) (*program, []sdk.Problem) {
	if len(s.Text) > maxSourceBytes {
		return nil, []sdk.Problem{{Place: sdk.At(s.Setting...), Message: fmt.Sprintf("the template is larger than %s", sdk.ByteSize(maxSourceBytes))}}
	}
	c := &compiler{
		program: program{source: s.Text, escape: s.EscapeHTML || s.Escape != nil, escaper: s.Escape, setting: s.Setting, reads: map[string]bool{}, bound: map[string]bool{}},
		info:    info, bracketDepths: map[*tokens.Token]int{}, guarded: map[string]bool{}, tag: &tokens.Token{},
	}
	if all := c.lex(); c.problems == nil {
		if tree := c.parse(all); tree != nil {
			c.body = c.statements(tree.Nodes)
			c.checkNames(s.PerRow)
		}
	}
	if c.problems != nil {
		slices.SortStableFunc(c.problems, func(a, b sdk.Problem) int { return a.Offset - b.Offset })
		return nil, c.problems
	}
	return &c.program, nil
}

func (c *compiler) reject(at *tokens.Token, hint, format string, args ...any) {
	const mostReported = 50
	if len(c.problems) < mostReported {
		c.problems = append(c.problems, sdk.Problem{Place: c.place(at), Message: fmt.Sprintf(format, args...), Hint: hint})
	}
}

func (c *compiler) parse(all []*tokens.Token) *nodes.Template {
	stream := tokens.NewStream(all)
	defer func() {
		if recover() != nil { // as gonja's parser does on some malformed tags
			c.reject(stream.Current(), "", "a tag here or just before is malformed")
		}
	}()
	// There is no loader, so nothing could read a file.
	tree, err := parser.NewParser("template", stream, config.New(), nil, c).Parse()
	if err == nil || c.problems != nil {
		return tree
	}
	at, message := c.tag, ""
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		message = cause.Error()
	}
	if syntax, ok := errors.AsType[*parser.SyntaxError](err); ok {
		message = syntax.Message
		if syntax.Column > 0 && syntax.Raw != "" {
			at = &tokens.Token{Pos: syntax.Column - 1, Val: syntax.Raw}
		}
	} else if c.tag.Line == 0 {
		at = stream.Current()
	}
	hint := ""
	if strings.HasPrefix(message, "ControlStructure") {
		message, hint = fmt.Sprintf("the tag %q is unknown, or closes nothing", at.Val), suggest.Hint(at.Val, "the tags", tagNames)
	}
	c.reject(at, hint, "%s", lowerFirst(strings.NewReplacer("Unexpected EOF", "The template ends early", "controlStructure", "tag").Replace(message)))
	return nil
}

func (c *compiler) checkNames(perRow bool) {
	known := []string{"inputs", "rows", "params", "run"}
	if perRow {
		known = append(known, "row")
	}
	known = append(known, slices.Sorted(maps.Keys(c.bound))...)
	for _, name := range c.used {
		if c.guarded[name.Val] || c.bound[name.Val] || globalFunctions[name.Val] != nil || slices.Contains(known, name.Val) {
			continue
		}
		hint := suggest.Hint(name.Val, "the names", known)
		if name.Val == "row" {
			hint = `set per = "row", or loop with {% for row in rows %}`
		} else if perRow {
			hint += "\na column is row." + name.Val
		}
		c.reject(name, hint, "%q is undefined", name.Val)
	}
	members := map[string][]string{"inputs": c.info.Handles(), "params": c.info.Params.Names(), "run": runFields(sdk.Run{}).Names()}
	for _, m := range c.members {
		if _, fixed := members[m.of]; fixed && m.guarded {
			members[m.of] = append(members[m.of], m.name)
		}
	}
	for _, m := range c.members {
		if names, fixed := members[m.of]; fixed && !c.bound[m.of] && !slices.Contains(names, m.name) {
			c.reject(m.at, suggest.Hint(m.name, "its names", names), "%s has no %q", m.of, m.name)
		}
	}
}
