package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// Finding is a mistake in a workflow file, or a warning about it.
type Finding struct {
	Location
	Message string
	Hint    string
	Warning bool
}

// String returns the finding as it is shown to a user: position, message, the line with carets, and the hint.
func (f Finding) String() string {
	message := f.Message
	if f.Warning {
		message = "warning: " + message
	}
	if f.Line == 0 {
		return strings.TrimSpace(f.File + ": " + message + "\n" + f.Hint)
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s\n%s\n%s", f.Location, message, f.Excerpt(), f.Hint))
}

// Findings are in the order of the file.
type Findings []Finding

// String returns every finding, with an empty line between them.
func (f Findings) String() string {
	texts := make([]string, len(f))
	for i, finding := range f {
		texts[i] = finding.String()
	}
	return strings.Join(texts, "\n\n")
}

// HaveMistake reports whether any is more than a warning.
func (f Findings) HaveMistake() bool {
	return slices.ContainsFunc(f, func(finding Finding) bool { return !finding.Warning })
}

func (l *loader) add(at Location, problem sdk.Problem) {
	l.findings = append(l.findings, Finding{Location: at, Message: problem.Message, Hint: problem.Hint, Warning: problem.Warning})
	if !problem.Warning {
		l.mistakes++
	}
}

// reject reports a mistake. The hint may be empty.
func (l *loader) reject(at span, hint, format string, args ...any) {
	l.add(l.source.locate(at), sdk.Problem{Message: fmt.Sprintf(format, args...), Hint: hint})
}

// rejectIn is [loader.reject] for a setting of an operation, which may be in another file.
func (l *loader) rejectIn(op *Operation, setting *item, hint, format string, args ...any) {
	l.add(op.source.locate(setting.at), sdk.Problem{Message: fmt.Sprintf(format, args...), Hint: hint})
}

// rejectUnknownKeys reports each key of a table that is not one of the known.
func (l *loader) rejectUnknownKeys(table *item, owner string, known ...string) {
	for _, entry := range table.entries {
		if !slices.Contains(known, entry.key) {
			l.reject(entry.at, suggest.Hint(entry.key, "its keys", known), "%s has no key %q", owner, entry.key)
		}
	}
}

func (l *loader) sortedFindings() Findings {
	slices.SortStableFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	for i := range l.findings {
		f := &l.findings[i]
		f.Message, f.Hint = l.workflow.Redact(f.Message), l.workflow.Redact(f.Hint)
	}
	return l.findings
}
