package workflow

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// expand replaces each ${…} in a text, once: what it puts in is never expanded again.
func (l *loader) expand(value *item) {
	if value == nil || value.kind != textItem || value.expanded || !strings.Contains(value.text, "${") {
		return
	}
	var expanded, pattern strings.Builder
	var untrusted []string
	for at := 0; at < len(value.text); {
		rest := value.text[at:]
		switch {
		case strings.HasPrefix(rest, "$${"):
			expanded.WriteString("${")
			pattern.WriteString("${")
			at += len("$${")
		case strings.HasPrefix(rest, "${"):
			reference, _, closed := strings.Cut(rest[2:], "}")
			text, problem := l.resolve(reference)
			if !closed {
				problem = &sdk.Problem{Message: `this "${" is never closed`, Hint: `write "$${" for a literal "${"`}
			}
			length := len("${}") + len(reference)
			if problem != nil {
				l.add(l.source.locate(l.source.within(value, sdk.Place{Offset: at, Length: length})), *problem)
			}
			expanded.WriteString(text)
			if param, ok := strings.CutPrefix(reference, "params."); ok {
				if text, ok = l.patternOf(param, text); ok {
					untrusted = append(untrusted, param)
				}
			}
			pattern.WriteString(text)
			at += length
		default:
			expanded.WriteByte(rest[0])
			pattern.WriteByte(rest[0])
			at++
		}
	}
	if leavesFolder(expanded.String(), pattern.String()) {
		l.reject(value.at, `a value that comes over the API or from a row may neither add a ".." nor make a path absolute`,
			"the value of %s would lead a path out of its folder", suggest.List(untrusted))
	}
	if len(untrusted) > 0 {
		value.pattern = pattern.String()
	}
	value.original, value.text, value.expanded = value.text, expanded.String(), true
}

func (l *loader) resolve(reference string) (string, *sdk.Problem) {
	problem := func(hint, format string, args ...any) (string, *sdk.Problem) {
		return "", &sdk.Problem{Message: fmt.Sprintf(format, args...), Hint: hint}
	}
	switch space, name, _ := strings.Cut(reference, "."); space {
	case "params":
		value, ok := l.workflow.Params.Get(name)
		if !ok && slices.Contains(l.params, name) {
			return problem(fmt.Sprintf("declare it first, or give this default as a formula that reads param(%q)", name),
				"parameter %q has no value yet; a default can expand only the plain parameters above it", name)
		} else if !ok {
			return problem(suggest.Hint(name, "the parameters", l.workflow.Params.Names()), "parameter %q is not declared in [params]", name)
		}
		return ParamSpelling(value), nil
	case "env":
		value, ok := os.LookupEnv(name)
		if !ok {
			return problem("set it, or use a parameter with a default", "the environment variable %s is not set", name)
		}
		if strings.HasPrefix(name, secretVariablePrefix) {
			l.keepSecret(value)
		}
		return value, nil
	case "secrets":
		value, err := l.options.Secrets.Lookup(name)
		if err != nil && l.options.Secrets.Pretend {
			value, err = pretendSecret, nil
			if !slices.Contains(l.workflow.UnsetSecrets, name) {
				l.workflow.UnsetSecrets = append(l.workflow.UnsetSecrets, name)
			}
		}
		if err != nil {
			return problem("", "%v", err)
		}
		l.keepSecret(value)
		return value, nil
	case "run":
		run := l.workflow.Run
		values := map[string]string{
			"id": run.ID, "date": run.ScheduledAt.Format(time.DateOnly), "scheduledAt": table.TimestampValue(run.ScheduledAt).String(),
			"lastSuccessAt": table.TimestampValue(run.LastSuccessAt).String(),
		}
		if value, ok := values[name]; ok {
			return value, nil
		}
		return problem(suggest.Hint(name, "its fields", []string{"id", "date", "scheduledAt", "lastSuccessAt"}), "run has no field %q", name)
	default:
		hint := suggest.Hint(space, "the things to expand", []string{"params", "env", "secrets", "run"})
		return problem(hint+`; write "$${" for a literal "${"`, "${%s} cannot be expanded", reference)
	}
}
