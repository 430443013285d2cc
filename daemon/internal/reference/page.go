// Package reference turns the specs of node types into what people and editors read.
package reference

import (
	"fmt"
	"strings"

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

func listSettings(page *strings.Builder, settings []sdk.Setting, indent string) {
	for _, setting := range settings {
		facts := kindOf(setting)
		if setting.Required {
			facts += "; required"
		}
		if setting.Default != "" {
			facts += "; default `" + setting.Default + "`"
		}
		fmt.Fprintln(page, strings.TrimRight(fmt.Sprintf("%s- `%s` (%s) %s", indent, setting.Name, facts, setting.Help), " "))
		for part := &setting; part != nil; part = part.Elem {
			listSettings(page, part.Fields, indent+"  ")
		}
	}
}

func kindOf(setting sdk.Setting) string {
	kind := string(setting.Kind)
	switch {
	case len(setting.Enum) > 0:
		kind = "one of " + quoted(setting.Enum)
	case setting.Elem != nil:
		kind += " of " + kindOf(*setting.Elem)
	case setting.Kind == sdk.KindText && setting.Code != "":
		kind = setting.Code
	case setting.Min != nil:
		kind += fmt.Sprint(" from ", *setting.Min)
	}
	if setting.OrText {
		kind += ", or text"
	}
	return kind
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
