package workflow

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/weft/weft/daemon/internal/schedule"
	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/sdk"
)

// MaxFileBytes is the most that a workflow file may hold.
const MaxFileBytes = 16 << 20

// Options say what a workflow is loaded for.
type Options struct {
	Types []sdk.NodeType
	// Name is the workflow's, if that is not its file's stem.
	Name string
	// Root is the workflows folder, if the file is known to be in one. Other files are looked for up to there.
	Root   string
	Env    string            // the environment, or ""
	Params map[string]string // values in place of the defaults
	// Defaults stand in for the file's own, unless a parameter is gone or can no longer hold its value.
	Defaults map[string]string
	// CodeOf, if set, gives the folder that holds another version of the called files and the code in a folder.
	CodeOf func(folder string) (string, error)
	// Consult, if set, is told of each other workflow or environment file just before it is looked for.
	Consult func(path string)
	// Untrusted means that Params came over the network or from a row, and so must not lead a path out of its folder.
	Untrusted bool
	// Invocation is set for the run of one row of a caller. It stands in for Params and TriggerRows.
	Invocation    *Invocation
	Secrets       Secrets
	RunID         string
	ScheduledAt   time.Time
	StartedAt     time.Time // zero for the scheduled time
	LastSuccessAt time.Time // zero if no run has succeeded
	TriggerRows   []byte    // a JSON record or list of records, for the trigger node; nil for no rows
	// InScheduleZone takes the date and time that ScheduledAt shows to be those of the schedule's zone.
	InScheduleZone bool
	// Only is NODE or NODE.PORT. If set, it leaves out every node but that one, which comes last, and those that feed it.
	// A mistake elsewhere is then no matter.
	Only string
}

// NewOptions returns the options for a run by hand that starts now.
func NewOptions(types []sdk.NodeType) Options {
	now := time.Now()
	return Options{Types: types, RunID: NewRunID(), ScheduledAt: now.Truncate(time.Second), StartedAt: now}
}

// NewRunID returns a random id that is safe in a file's name.
func NewRunID() string { return strings.ToLower(rand.Text()[:16]) }

type loader struct {
	source                *source
	root                  *item // nil unless the text is TOML
	options               Options
	dir                   string
	workflow              *Workflow
	findings              Findings
	mistakes              int
	computed              []string // the parameters that a formula gives
	params                []string // all that the file declares, settled or not
	paramsReadLastSuccess bool
	patterns              map[string]string // of the parameters whose defaults expand untrusted values
	caller                *caller           // nil unless the file is being loaded for another
	calls                 *int              // how many files have been loaded for the outermost one
}

// Load checks the text of the workflow file at path. The workflow is nil unless every finding is a warning.
func Load(path string, text []byte, options Options) (*Workflow, Findings) {
	l := read(path, text, options)
	if l.root != nil {
		l.load(l.root)
	}
	return l.outcome()
}

func (l *loader) outcome() (*Workflow, Findings) {
	if l.mistakes > 0 {
		return nil, l.sortedFindings()
	}
	return l.workflow, l.sortedFindings()
}

func read(path string, text []byte, options Options) *loader {
	text = charset.Text(text)
	if options.Invocation != nil {
		options.Params, options.Untrusted = options.Invocation.Params, true
	}
	w := &Workflow{Name: cmp.Or(options.Name, Name(path)), Path: path, Env: options.Env}
	l := &loader{source: &source{path, string(text)}, options: options, workflow: w, patterns: map[string]string{}, calls: new(int)}
	var err error
	switch l.dir, err = filepath.Abs(filepath.Dir(path)); {
	case err != nil:
		l.add(Location{File: path}, sdk.Problem{Message: err.Error()})
	case len(text) > MaxFileBytes:
		l.add(Location{File: path}, sdk.Problem{Message: "a workflow file may be at most " + sdk.ByteSize(MaxFileBytes).String(), Hint: "keep large tables in files of their own"})
	case !utf8.Valid(text):
		l.add(Location{File: path}, sdk.Problem{Message: "the file is not UTF-8", Hint: "save it again with the encoding UTF-8"})
	default:
		l.root = l.parse()
	}
	return l
}

func (l *loader) load(root *item) {
	l.rejectUnknownKeys(root, "a workflow", "title", "description", "schedule", "triggers", "retry", "timeout", "alert", "params", "audit", "nodes",
		"output", "commit", "concurrency")
	w := l.workflow
	w.Title = l.text(root.child("title"), "title", w.Name)
	l.text(root.child("description"), "description", "")
	w.Audit = l.is(root.child("audit"), unstable.Bool, "audit") && root.child("audit").text == "true"
	l.settleRun(l.loadSchedule(root.child("schedule")))
	l.paramsReadLastSuccess = readsLastSuccess(root.child("params"))
	l.loadParams(root.child("params"))
	if l.caller == nil {
		l.loadTriggers(root.child("triggers"))
		w.Alert = l.otherWorkflow(root.child("alert"), "alert")
	}
	w.Timeout = l.duration(root.child("timeout"), "timeout", time.Millisecond, 0)
	if attempts, delay := l.retry(root.child("retry")); attempts > 1 {
		w.Retry = Retry{Attempts: attempts, DelayMs: delay.Milliseconds()}
	}
	nodes := root.child("nodes")
	if nodes == nil || (l.is(nodes, tableItem, "nodes") && len(nodes.entries) == 0) {
		l.reject(root.at, "add one under a header such as [nodes.orders]", "the workflow has no nodes")
	} else {
		l.loadNodes(nodes)
		l.loadOutput(root.child("output"), nodes)
	}
	w.IsStep = isStep(root)
	l.loadCommit(root.child("commit"))
	l.loadConcurrency(root.child("concurrency"))
}

func (l *loader) settleRun(zone *time.Location) {
	w := l.workflow
	if l.caller != nil {
		w.Run = l.caller.run
		return
	}
	if invocation := l.options.Invocation; invocation != nil {
		if callers, err := time.LoadLocation(invocation.Zone); err == nil {
			zone = callers
		}
	}
	w.Run = sdk.Run{ID: l.options.RunID, Workflow: w.Name, ScheduledAt: l.options.ScheduledAt.In(zone), StartedAt: l.options.StartedAt}
	if w.Run.LastSuccessAt = l.options.LastSuccessAt.UTC(); w.Run.LastSuccessAt.IsZero() {
		w.Run.LastSuccessAt = time.Unix(0, 0).UTC()
	}
	if at := l.options.ScheduledAt; l.options.InScheduleZone {
		w.Run.ScheduledAt = schedule.Instant(at, zone)
	}
	if w.Run.StartedAt.IsZero() {
		w.Run.StartedAt = w.Run.ScheduledAt
	}
}

func (l *loader) consult(path string) {
	if l.options.Consult != nil {
		l.options.Consult(path)
	}
}

func (l *loader) baseInfo() sdk.Info {
	return sdk.Info{Dir: l.dir, Params: l.workflow.Params, Run: l.workflow.Run}
}
