package workflow_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/workflow"
)

// loadBeside loads flow.toml in a folder that also has the workflow "prices".
func loadBeside(t *testing.T, text string) (*workflow.Workflow, workflow.Findings) {
	path := filepath.Join(folderWith(t, map[string]string{"prices.toml": ""}), "flow.toml")
	return workflow.Load(path, []byte(text+"\nparams = { file = 'f', n = 1 }"+sources), optionsWithSource())
}

func TestTriggers(t *testing.T) {
	t.Setenv("WEFT_SECRET_HOOK", "hunter2")
	t.Setenv("WEFT_TEST_INBOX", "inbox")
	for text, want := range map[string]string{
		"webhook = { secret = '${secrets.HOOK}' }":                                           `{"webhook":{"secretName":"HOOK"}}`,
		"file = { path = '${env.WEFT_TEST_INBOX}/*.csv' }":                                   `{"file":{"path":"inbox/*.csv","settleMs":5000}}`,
		"file = { path = '*.[ct]sv', param = 'file', settle = '250ms' }":                     `{"file":{"path":"*.[ct]sv","param":"file","settleMs":250}}`,
		"file = { path = 'sftp://me@example.com/*.csv', sftp.password = '${secrets.HOOK}' }": `{"file":{"path":"sftp://me@example.com/*.csv","settleMs":5000,"everyMs":30000}}`,
		"after = 'prices'": `{"after":[{"workflow":"prices","on":"success"}]}`,
		"after = [{ workflow = 'prices', on = 'failure' }, { workflow = 'prices' }]": `{"after":[{"workflow":"prices","on":"failure"},{"workflow":"prices","on":"success"}]}`,
	} {
		w, findings := loadBeside(t, "triggers."+text)
		if len(findings) > 0 {
			t.Fatalf("%s: %s", text, findings)
		}
		if got, _ := json.Marshal(w.Triggers); string(got) != want {
			t.Errorf("%s gave %s", text, got)
		}
		if strings.HasPrefix(text, "webhook") && w.Redact("hunter2") != "[secret]" {
			t.Error("the webhook's secret is not redacted")
		}
	}
}

// In each case » marks where the finding must point.
func TestEachFindingAboutTriggers(t *testing.T) {
	t.Setenv("WEFT_SECRET_HOOK", "hunter2")
	for text, want := range map[string]string{
		"triggers = »3":         "triggers must be a table",
		"triggers.»webhok = {}": `did you mean "webhook"?`,
		"triggers.webhook = { secret = '${secrets.HOOK}', »x = 1 }": `no key "x"`,
		"triggers.webhook = »true":                                  "webhook must be a table",
		"triggers.file = »'*.csv'":                                  "file must be a table",
		"triggers.file = »{}":                                       "needs a path",
		"triggers.file.path = »3":                                   "path must be a text",
		"triggers.file.path = »'sftp://me@example.com/*.csv'":       "needs a password",
		"triggers.file.path = »'https://example.com/a.csv'":         "cannot be watched",
		"triggers.file.path = »''":                                  "not a pattern",
		"triggers.file.path = »'[a'":                                "not a pattern",
		"triggers.file.path = »'inbox/*.[csv'":                      "not a pattern",
		"triggers.file.path = »'${params.file}'":                    "may expand only",
		"triggers.file.path = »'${run.date}/*'":                     "may expand only",
		"triggers.file.path = »'${secrets.A}'":                      "may expand only",
		"triggers.file.path = »'${env.WEFT_SECRET_A}'":              "may expand only",
		"triggers.file.path = '»${env.WEFT_TEST_UNSET}'":            "is not set",
		"triggers.file = { path = '*', »setle = '1s' }":             `did you mean "settle"?`,
		"triggers.file = { path = '*', settle = »5 }":               "with its unit",
		"triggers.file = { path = '*', param = »'n' }":              `parameter "n" must be a text`,
		"triggers.file = { path = '*', param = »'none' }":           "declare it in [params]",
		"triggers.after = »3":                                       "after must be a text",
		"triggers.after = ['prices', »'flow']":                      "cannot start itself",
		"triggers.after = »{ on = 'always' }":                       "needs a workflow",
		"triggers.after = { workflow = 'prices', on = »'sucess' }":  `did you mean "success"?`,
		"triggers.after = { workflow = 'prices', »when = 'x' }":     `no key "when"`,
		"alert = »'flow'":                                           "cannot start itself",

		"triggers.after = »'price'":                    `warning: there is no workflow "price"`,
		"triggers.after = »'./prices'":                 `warning: there is no workflow "./prices"`,
		"alert = »'pager'":                             `warning: there is no workflow "pager"`,
		"triggers.webhook.secret = »'${secrets.NONE}'": `warning: secret "NONE" is not set`,
	} {
		before, after, _ := strings.Cut(text, "»")
		w, findings := loadBeside(t, before+after)
		place := fmt.Sprintf("flow.toml:1:%d: ", len(before)+1)
		if got := findings.String(); (w != nil) != strings.HasPrefix(want, "warning") || len(findings) != 1 || !strings.Contains(got, place) || !strings.Contains(got, want) {
			t.Errorf("%s\nwant only %s%s, got\n%s", text, place, want, got)
		}
	}
}

func TestAWebhookSecretInTheFileIsRefusedAndNotShown(t *testing.T) {
	for _, webhook := range []string{"{}", "{ secret = 'hunter2' }", "{ secret = 'hunter2${secrets.A}' }", "{ secret = 20262026 }", "{ secret = 'hunter2', x = 1 }"} {
		w, findings := loadBeside(t, "triggers.webhook = "+webhook)
		if got := findings.String(); w != nil || !strings.Contains(got, "must name a secret") || strings.Contains(got, "hunter2") || strings.Contains(got, "20262026") {
			t.Errorf("%s gave %s", webhook, got)
		}
	}
}
