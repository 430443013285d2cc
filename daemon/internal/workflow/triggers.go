package workflow

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const defaultSettle = 5 * time.Second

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

// Arrival starts a run for each file that matches a pattern, once it has stopped changing.
type Arrival struct {
	Path     string `json:"path"`
	Param    string `json:"param,omitempty"` // is given the file's path
	SettleMs int64  `json:"settleMs"`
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

var beyondEnvironment = regexp.MustCompile(`\$\{(params\.|run\.|secrets\.|env\.` + secretVariablePrefix + `)`)

func (l *loader) loadArrival(file *item) {
	l.rejectUnknownKeys(file, "file", "path", "param", "settle")
	arrival := &Arrival{
		Param:    l.text(file.child("param"), "param", ""),
		SettleMs: l.duration(file.child("settle"), "settle", 0, defaultSettle).Milliseconds(),
	}
	switch path := file.child("path"); {
	case path == nil:
		l.reject(file.at, `add one such as path = "inbox/*.csv"`, "a file trigger needs a path")
	case !l.is(path, textItem, "path"):
	case beyondEnvironment.MatchString(path.text):
		l.reject(path.at, "use * for the part that varies", "a file trigger's path is watched before any run, so it may expand only ${env.NAME}")
	default:
		before := l.mistakes
		if l.expand(path); l.mistakes == before && !isPattern(path.text) {
			l.reject(path.at, `write it like "inbox/*.csv"`, "%q is not a pattern of file names", path.text)
		}
		arrival.Path = path.text
	}
	if value, declared := l.workflow.Params.Get(arrival.Param); arrival.Param != "" && (!declared || value.Type() != table.Text) {
		l.reject(file.child("param").at, fmt.Sprintf(`declare it in [params], such as %s = "inbox/sample.csv"`, arrival.Param),
			"parameter %q must be a text, to be given the file's path", arrival.Param)
	}
	l.workflow.Triggers.File = arrival
}

// isPattern uses path.Match, because filepath.Match stops checking at the first part that does not match.
func isPattern(text string) bool {
	for name := range strings.SplitSeq(filepath.ToSlash(text), "/") {
		if _, err := path.Match(name, ""); err != nil {
			return false
		}
	}
	return text != ""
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

// otherWorkflow reads the name of a workflow in the same folder. One that is not there yet is only a warning, so that
// the two files can be put in place in any order.
func (l *loader) otherWorkflow(value *item, key string) string {
	if !l.is(value, textItem, key) {
		return ""
	}
	if value.text == l.workflow.Name {
		l.reject(value.at, "", "a workflow cannot start itself")
	} else if _, err := os.Stat(Path(l.dir, value.text)); err != nil || strings.ContainsAny(value.text, `/\`) {
		names, _ := Files(l.dir) // only for the hint
		for i, path := range names {
			names[i] = Name(path)
		}
		l.add(l.source.locate(value.at), sdk.Problem{
			Message: fmt.Sprintf("there is no workflow %q in this folder", value.text), Hint: suggest.Hint(value.text, "the workflows", names), Warning: true,
		})
	}
	return value.text
}
