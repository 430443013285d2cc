package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk/table"
)

// inFormula renames a handle in each inputs().prop("handle"). It is not whole if other mentions may remain.
func inFormula(text, old, now string) (_ string, whole bool) {
	statements, mistakes := syntax.Statements(text)
	whole = len(mistakes) == 0 || !strings.Contains(text, "inputs")
	var mentions []syntax.Span
	var visit func(n *syntax.Node)
	visit = func(n *syntax.Node) {
		if n.Kind == syntax.Field && len(n.Args) == 2 && n.Args[0].Calls("inputs") {
			if name := n.Args[1]; name.Kind != syntax.Literal || name.Value.Type() != table.Text {
				whole = false
			} else if name.Value.Text() == old {
				mentions = append(mentions, name.Span)
			}
		}
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	for _, statement := range statements {
		visit(statement)
	}
	slices.SortFunc(mentions, func(a, b syntax.Span) int { return b.Start - a.Start })
	for _, at := range mentions {
		text = text[:at.Start] + quoteLike(text[at.Start:at.End], now) + text[at.End:]
	}
	return text, whole
}

// quoteLike writes a text in the kind of quotes that another has. Formulas and templates escape alike.
func quoteLike(other, text string) string {
	quote := `"`
	if strings.HasPrefix(other, "'") {
		quote = "'"
	}
	return quote + strings.NewReplacer(`\`, `\\`, quote, `\`+quote, "\n", `\n`).Replace(text) + quote
}

const jinjaText = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	jinjaTag = regexp.MustCompile(`(?s)\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}|` +
		`(\{\{(?:` + jinjaText + `|.)*?\}\}|\{%(?:` + jinjaText + `|.)*?%\})`)
	// The groups are a dot before inputs, the word itself, and a handle after a dot or in brackets.
	jinjaInputs = regexp.MustCompile(jinjaText + `|(\.\s*)?\b(inputs)\b(?:\s*\.\s*([\pL\pN_]+)|\s*\[\s*(` + jinjaText + `)\s*\])?`)
	jinjaName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// inTemplate renames a handle in each inputs.handle and inputs["handle"] of a template's tags.
func inTemplate(text, old, now string) (_ string, whole bool) {
	whole = true
	mention := func(found string) string {
		switch parts := jinjaInputs.FindStringSubmatch(found); {
		case parts[1] != "" || parts[2] == "":
		case parts[3] == old && jinjaName.MatchString(now):
			return "inputs." + now
		case parts[3] == old, parts[4] == quoteLike(parts[4], old):
			return "inputs[" + quoteLike(parts[4], now) + "]"
		case slices.Contains([]string{"", "items", "keys", "values", "get"}, parts[3]) && parts[4] == "":
			whole = false
		}
		return found
	}
	return jinjaTag.ReplaceAllStringFunc(text, func(tag string) string {
		if jinjaTag.FindStringSubmatch(tag)[1] == "" {
			return tag
		}
		return jinjaInputs.ReplaceAllStringFunc(tag, mention)
	}), whole
}
