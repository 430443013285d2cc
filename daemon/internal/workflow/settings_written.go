package workflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
)

// Written is one of an operation's settings, by which two versions of a workflow can be compared.
type Written struct {
	Name string `json:"name"`
	Line int    `json:"line"`
	// Digest is of its text before anything was filled in, and is too short to give a password away. That of the setting
	// "file" covers the file's content.
	Digest string   `json:"digest"`
	Params []string `json:"params,omitempty"` // that it names
}

// rowKeys are the keys of any node that can change its rows.
var rowKeys = []string{"timezone", "repeatedTime", "expect", "when"}

// Written returns the settings in the file's order.
func (o *Operation) Written() (settings []Written) {
	for _, e := range o.settings.entries {
		if slices.Contains(o.ownKeys, e.key) && !slices.Contains(rowKeys, e.key) {
			continue
		}
		text := e.value.written()
		setting := Written{Name: e.key, Line: o.Locate(sdk.At(e.key)).Line}
		for _, name := range o.Info.Params.Names() {
			if strings.Contains(text, "param") && strings.Contains(text, name) {
				setting.Params = append(setting.Params, name)
			}
		}
		if e.key == "file" {
			content, _ := Read(o.Info.Path(e.value.text)) // the node says what is wrong with it
			text += string(content)
		}
		setting.Digest = digest(text)[:8]
		settings = append(settings, setting)
	}
	return settings
}

// TakeCodeFrom has the file's own nodes read their scripts, templates and queries from another folder, unless that is "".
func (w *Workflow) TakeCodeFrom(folder string) {
	for _, n := range w.Nodes {
		for _, op := range n.Operations {
			if folder != "" && n.File == "" && (op.settings.child("file") != nil || (op.Spec.Role == sdk.Transform && !op.Spec.Loads)) {
				op.Info.Dir = folder
			}
		}
	}
}
