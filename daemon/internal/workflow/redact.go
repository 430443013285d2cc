package workflow

import "regexp"

func (l *loader) keepSecret(value string) { l.workflow.secrets.Add(value) }

var namedSecret = regexp.MustCompile(`\$\{(?:secrets\.|env\.` + secretVariablePrefix + `)([^}]+)\}`)

// keepNamedSecrets covers the nodes that are left out, whose secrets may still be in the rows of the others.
func (l *loader) keepNamedSecrets() {
	for _, reference := range namedSecret.FindAllStringSubmatch(l.source.text, -1) {
		value, _ := l.options.Secrets.Lookup(reference[1]) // one that is not set needs no hiding
		l.keepSecret(value)
	}
}

// Redact hides the secrets that the workflow uses, also where they are escaped or cut short.
func (w *Workflow) Redact(text string) string { return w.secrets.Hide(text) }

// HoldsSecret reports whether a text has the whole of one.
func (w *Workflow) HoldsSecret(text string) bool { return w.secrets.Holds(text) }
