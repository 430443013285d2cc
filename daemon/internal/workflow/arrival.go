package workflow

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const defaultSettle, defaultServerInterval = 5 * time.Second, 30 * time.Second

// Arrival starts a run for each file that matches a pattern, once it has stopped changing.
type Arrival struct {
	Path        string `json:"path"`
	Param       string `json:"param,omitempty"` // is given the file's path
	SettleMs    int64  `json:"settleMs"`
	EveryMs     int64  `json:"everyMs,omitempty"`
	EveryChange bool   `json:"everyChange,omitempty"` // even one that leaves the rows as they were
	// Place may hold secrets, so only a workflow that has just been loaded has it.
	Place place.Settings `json:"-"`
}

// LoadTriggers is [Load] for only the triggers of a workflow.
func LoadTriggers(path string, text []byte, options Options) (*Workflow, Findings) {
	l := read(path, text, options)
	if l.root != nil {
		l.loadParams(l.root.child("params"))
		l.loadTriggers(l.root.child("triggers"))
	}
	return l.outcome()
}

var beyondEnvironment = regexp.MustCompile(`\$\{(params\.|run\.|secrets\.|env\.` + secretVariablePrefix + `)`)

func (l *loader) loadArrival(file *item) {
	l.rejectUnknownKeys(file, "file", "path", "param", "settle", "every", "everyChange", "s3", "sftp")
	arrival := &Arrival{
		Param:       l.text(file.child("param"), "param", ""),
		SettleMs:    l.duration(file.child("settle"), "settle", 0, defaultSettle).Milliseconds(),
		EveryChange: l.is(file.child("everyChange"), unstable.Bool, "everyChange") && file.child("everyChange").text == "true",
	}
	switch path := file.child("path"); {
	case path == nil:
		l.reject(file.at, `add one such as path = "inbox/*.csv"`, "a file trigger needs a path")
	case !l.is(path, textItem, "path"):
	case beyondEnvironment.MatchString(path.text):
		l.reject(path.at, "use * for the part that varies", "a file trigger's path is watched before any run, so it may expand only ${env.NAME}")
	default:
		before := l.mistakes
		switch l.expand(path); {
		case l.mistakes > before:
		case place.IsWeb(path.text):
			l.reject(path.at, "load it on a schedule", "a file on the web cannot be watched")
		case !isPattern(strings.TrimPrefix(path.text, place.Origin(path.text))):
			l.reject(path.at, `write it like "inbox/*.csv"`, "%q is not a pattern of file names", path.text)
		default:
			arrival.Place = l.loadPlace(file, path.text)
		}
		arrival.Path = path.text
	}
	var usual time.Duration
	if place.Scheme(arrival.Path) != "" {
		usual = defaultServerInterval
	}
	arrival.EveryMs = l.duration(file.child("every"), "every", time.Second, usual).Milliseconds()
	if value, declared := l.workflow.Params.Get(arrival.Param); arrival.Param != "" && (!declared || value.Type() != table.Text) {
		l.reject(file.child("param").at, fmt.Sprintf(`declare it in [params], such as %s = "inbox/sample.csv"`, arrival.Param),
			"parameter %q must be a text, to be given the file's path", arrival.Param)
	}
	l.workflow.Triggers.File = arrival
}

// placeSettings is defined as a node type so that a trigger's are checked and read just as a node's are.
type placeSettings struct{ place.Settings }

func (*placeSettings) Run(context.Context, sdk.Op) error { return errors.ErrUnsupported }

var placeType = sdk.Define[placeSettings](sdk.Spec{Type: "place", Role: sdk.Source})

func (l *loader) loadPlace(file *item, path string) place.Settings {
	owner, before := &Operation{source: l.source, settings: file}, l.mistakes
	encoded := (&settingsEncoder{l, owner}).fields(nil, file, placeType.Spec.Settings, "a file trigger")
	if l.mistakes > before {
		return place.Settings{}
	}
	node, err := placeType.New(encoded)
	if err != nil {
		l.reject(file.at, "", "%v", err)
		return place.Settings{}
	}
	settings := node.(*placeSettings).Settings
	if problem := settings.Check(path); problem != nil && !l.blamesStandIn(file, problem.Place) {
		l.add(owner.Locate(problem.Place), *problem)
	}
	return settings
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
