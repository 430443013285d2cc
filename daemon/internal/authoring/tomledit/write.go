package tomledit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// widestList is how long a list may be and stay on one line.
const widestList = 100

// String writes the value as it stands after an equals sign.
func (v Value) String() string {
	switch v.Kind {
	case Literal:
		return v.Text
	case Text:
		return quote(v.Text)
	}
	members := make([]string, len(v.Members))
	for i, member := range v.Members {
		members[i] = v.spell(member)
	}
	return v.enclose(members)
}

func (v Value) spell(member Member) string {
	if v.Kind == List {
		return member.Value.String()
	}
	return dotted(member.Key) + " = " + member.Value.String()
}

func (v Value) enclose(members []string) string {
	line := strings.Join(members, ", ")
	switch {
	case v.Kind == List && len(line) > widestList && len(members) > 1:
		return "[\n  " + strings.Join(members, ",\n  ") + ",\n]"
	case v.Kind == List:
		return "[" + line + "]"
	case line == "":
		return "{}"
	}
	return "{ " + line + " }"
}

// section writes a table under a header of its own. The nodes get one each.
func section(path []string, table Value, brackets int) string {
	var text strings.Builder
	if len(path) == 1 && brackets == 1 && len(table.Members) > 0 && path[0] == "nodes" &&
		!slices.ContainsFunc(table.Members, func(m Member) bool { return m.Value.Kind != Table }) {
		for _, member := range table.Members {
			text.WriteString(section([]string{path[0], member.Key}, member.Value, 1))
		}
		return text.String()
	}
	text.WriteString("\n" + strings.Repeat("[", brackets) + dotted(path...) + strings.Repeat("]", brackets) + "\n")
	for _, member := range table.Members {
		text.WriteString(table.spell(member) + "\n")
	}
	return text.String()
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func dotted(steps ...string) string {
	written := slices.Clone(steps)
	for i, step := range steps {
		if !bareKey.MatchString(step) {
			written[i] = basic(step)
		}
	}
	return strings.Join(written, ".")
}

var unfitForLiteral = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f]|'''|'$`)

// quote writes a text as a person would: over several lines if it has them, and without escapes where it can.
func quote(text string) string {
	switch {
	case unfitForLiteral.MatchString(text):
	case strings.Contains(text, "\n"):
		return "'''\n" + text + "'''"
	case strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'"):
		return "'" + text + "'"
	}
	return basic(text)
}

var escaped = regexp.MustCompile(`["\\\x00-\x1f\x7f]`)

func basic(text string) string {
	return `"` + escaped.ReplaceAllStringFunc(text, func(character string) string {
		if short, ok := map[string]string{`"`: `\"`, `\`: `\\`, "\n": `\n`, "\t": `\t`, "\r": `\r`}[character]; ok {
			return short
		}
		return fmt.Sprintf(`\u%04X`, character[0])
	}) + `"`
}
