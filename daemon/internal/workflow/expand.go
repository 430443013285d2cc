package workflow

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const secretVariablePrefix = "WEFT_SECRET_"

// expand replaces each ${…} in a text, once: what it puts in is never expanded again.
func (l *loader) expand(value *item) {
	if value == nil || value.kind != textItem || value.expanded || !strings.Contains(value.text, "${") {
		return
	}
	var expanded strings.Builder
	for at := 0; at < len(value.text); {
		rest := value.text[at:]
		switch {
		case strings.HasPrefix(rest, "$${"):
			expanded.WriteString("${")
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
			at += length
		default:
			expanded.WriteByte(rest[0])
			at++
		}
	}
	value.text, value.expanded = expanded.String(), true
}

func (l *loader) resolve(reference string) (string, *sdk.Problem) {
	problem := func(hint, format string, args ...any) (string, *sdk.Problem) {
		return "", &sdk.Problem{Message: fmt.Sprintf(format, args...), Hint: hint}
	}
	switch space, name, _ := strings.Cut(reference, "."); space {
	case "params":
		value, ok := l.workflow.Params.Get(name)
		if !ok {
			return problem(suggest.Hint(name, "the parameters", l.workflow.Params.Names()), "parameter %q is not declared in [params]", name)
		}
		if value.Type() == table.Decimal {
			return value.Decimal().String(), nil // a version such as 1.10 keeps its zero
		}
		return value.String(), nil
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
		value, ok := os.LookupEnv(secretVariablePrefix + name)
		if !ok {
			return problem("set the environment variable "+secretVariablePrefix+name, "secret %q is not set", name)
		}
		l.keepSecret(value)
		return value, nil
	case "run":
		run := l.workflow.Run
		values := map[string]string{
			"id": run.ID, "date": run.ScheduledAt.Format(time.DateOnly), "scheduledAt": table.TimestampValue(run.ScheduledAt).String(),
		}
		if value, ok := values[name]; ok {
			return value, nil
		}
		return problem(suggest.Hint(name, "its fields", []string{"id", "date", "scheduledAt"}), "run has no field %q", name)
	default:
		hint := suggest.Hint(space, "the things to expand", []string{"params", "env", "secrets", "run"})
		return problem(hint+`; write "$${" for a literal "${"`, "${%s} cannot be expanded", reference)
	}
}

// keepSecret notes a value for redaction, also as messages and addresses would spell it.
func (l *loader) keepSecret(value string) {
	if value == "" {
		return
	}
	quoted := strconv.Quote(value)
	l.workflow.secrets = append(l.workflow.secrets, value, quoted[1:len(quoted)-1], url.QueryEscape(value), url.PathEscape(value))
	// Longest first, so that a secret which contains another is hidden whole.
	slices.SortFunc(l.workflow.secrets, func(a, b string) int { return len(b) - len(a) })
}
