// Package reference turns the specs of node types into what people and editors read.
package reference

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

// Section describes a type in Markdown that also reads well on a terminal.
func Section(spec sdk.Spec) string {
	var page strings.Builder
	fmt.Fprintf(&page, "## %s\n\n%s\n\nIt is a %s", spec.Type, spec.Help, spec.Role)
	if len(spec.Inputs) > 0 {
		fmt.Fprintf(&page, ". Inputs: %s", quoted(spec.Inputs))
	}
	fmt.Fprintf(&page, ". Data ports: %s.\n", quoted(append([]string{sdk.Out}, spec.Ports...)))
	if len(spec.Settings) > 0 {
		page.WriteByte('\n')
	}
	listSettings(&page, spec.Settings, "")
	if spec.Example.Settings != "" {
		fmt.Fprintf(&page, "\n```toml\ntype = %q\n%s\n```\n", spec.Type, strings.TrimSpace(spec.Example.Settings))
	}
	return page.String()
}

func listSettings(page *strings.Builder, settings []setting.Setting, indent string) {
	for _, spec := range settings {
		facts := kindOf(spec)
		if spec.Required {
			facts += "; required"
		}
		if spec.Default != "" {
			facts += "; default `" + spec.Default + "`"
		}
		fmt.Fprintln(page, strings.TrimRight(fmt.Sprintf("%s- `%s` (%s) %s", indent, spec.Name, facts, spec.Help), " "))
		for part := &spec; part != nil; part = part.Elem {
			listSettings(page, part.Fields, indent+"  ")
		}
	}
}

func kindOf(spec setting.Setting) string {
	kind := string(spec.Kind)
	switch {
	case len(spec.Enum) > 0:
		kind = "one of " + quoted(spec.Enum)
	case spec.Elem != nil:
		kind += " of " + kindOf(*spec.Elem)
	case spec.Kind == setting.Text && spec.Code != "":
		kind = spec.Code
	case spec.Min != nil:
		kind += fmt.Sprint(" from ", *spec.Min)
	}
	if spec.OrText {
		kind += ", or text"
	}
	return kind
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
