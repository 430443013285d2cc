package workflow

import (
	"cmp"
	"fmt"
	"os"
	"regexp"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

// Triggers are what starts a workflow in the daemon, beside its schedule.
type Triggers struct {
	Webhook *Webhook `json:"webhook,omitempty"`
	File    *Arrival `json:"file,omitempty"`
	After   []Leader `json:"after,omitempty"`
}

// Webhook starts a run for each request that knows a secret.
type Webhook struct {
	SecretName string `json:"secretName"`
}

// Leader is a workflow whose runs, as they end, start a run of this one.
type Leader struct {
	Workflow string `json:"workflow"`
	On       string `json:"on"` // "success", "failure" or "always"
}

func (l *loader) loadTriggers(triggers *item) {
	if !l.is(triggers, tableItem, "triggers") {
		return
	}
	l.rejectUnknownKeys(triggers, "triggers", "webhook", "file", "after")
	if webhook := triggers.child("webhook"); l.is(webhook, tableItem, "webhook") {
		l.loadWebhook(webhook)
	}
	if file := triggers.child("file"); l.is(file, tableItem, "file") {
		l.loadArrival(file)
	}
	if after := triggers.child("after"); after != nil && after.kind == listItem {
		for _, leader := range after.items {
			l.loadLeader(leader)
		}
	} else if after != nil {
		l.loadLeader(after)
	}
}

var secretReference = regexp.MustCompile(`^\$\{secrets\.([^}]+)\}$`)

func (l *loader) loadWebhook(webhook *item) {
	secret := webhook.child("secret")
	reference := secretReference.FindStringSubmatch(cmp.Or(secret, webhook).text)
	if reference == nil {
		// This finding has no position, and no other is made, as an excerpt would show the secret.
		l.add(Location{File: l.source.path}, sdk.Problem{
			Message: "a webhook's secret must name a secret, since the file's text is kept in the history",
			Hint:    `write secret = "${secrets.NAME}"`,
		})
		return
	}
	l.rejectUnknownKeys(webhook, "webhook", "secret")
	// A run needs only its redaction: one by hand may be on a machine that lacks it.
	if value, err := l.options.Secrets.Lookup(reference[1]); err == nil {
		l.keepSecret(value)
	} else {
		l.add(l.source.locate(secret.at), sdk.Problem{Message: err.Error(), Hint: "until then the webhook refuses every request", Warning: true})
	}
	l.workflow.Triggers.Webhook = &Webhook{SecretName: reference[1]}
}

func (l *loader) loadLeader(after *item) {
	name, on := after, "success"
	if after.kind == tableItem {
		l.rejectUnknownKeys(after, "after", "workflow", "on")
		if name, on = after.child("workflow"), l.choice(after.child("on"), "on", "success", "failure", "always"); name == nil {
			l.reject(after.at, `add workflow = "NAME"`, "after needs a workflow")
			return
		}
	}
	l.workflow.Triggers.After = append(l.workflow.Triggers.After, Leader{Workflow: l.otherWorkflow(name, "after"), On: on})
}

// otherWorkflow reads the name of a workflow, from this one's folder or else from the nearest above that has it. One
// that is not there yet is only a warning, so that the two files can be put in place in any order.
func (l *loader) otherWorkflow(value *item, key string) string {
	if !l.is(value, textItem, key) {
		return ""
	}
	for _, folder := range l.folders() {
		path := Path(folder, value.text)
		l.consult(path)
		if value.text == l.workflow.Name || isSameFile(path, l.source.path) {
			l.reject(value.at, "", "a workflow cannot start itself")
			return ""
		} else if _, err := os.Stat(path); err == nil && CheckName(value.text) == nil {
			return cmp.Or(NameIn(l.options.Root, path), value.text)
		}
	}
	folder := cmp.Or(l.options.Root, l.dir)
	names, _ := Files(folder) // only for the hint
	for i, path := range names {
		names[i] = NameIn(folder, path)
	}
	l.add(l.source.locate(value.at), sdk.Problem{
		Message: fmt.Sprintf("there is no workflow %q in this folder", value.text), Hint: suggest.Hint(value.text, "the workflows", names), Warning: true,
	})
	return value.text
}
