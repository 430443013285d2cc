// Package worker gives each of the daemon's runs and questions a process to itself, so that one which is killed or
// outgrows its memory fails alone.
//
// A worker is this program started again. It speaks net/rpc on its standard input and output, as the client: it asks
// the daemon for a task, then for permits, and then hands in the result. It never opens the store.
package worker

import (
	"encoding/json"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// Argument makes this program a worker.
const Argument = "serve-worker"

// Workflow is a workflow's text, and all that one run of it is given.
type Workflow struct {
	Path, Name, Root, Env  string
	Invocation             *workflow.Invocation
	Text                   string
	Only                   string // the last node to run, or "" for all
	RunID                  string
	ScheduledAt, StartedAt time.Time
	Params, Defaults       map[string]string
	Untrusted              bool
	Rows                   []byte
	Carried                AsJSON[carry.Over]
}

// Subject is a run to ask about: a recorded one, or else one that is made now with every effect off.
type Subject struct {
	Recording *question.Recording
	Live      *Workflow
}

// Task is a run or a question. Its type is exported, as those of the other messages are, for net/rpc's sake.
type Task struct {
	Number              int
	Memory, MemoryLimit sdk.ByteSize
	Secrets, Recordings string // folders
	// Plugins are those that the daemon has accepted. A worker looks for none, so one that hangs holds up no run.
	Plugins AsJSON[[]pluginhost.Plugin]

	Run *Workflow

	Question any
	Subjects []Subject // none to ask about those that the worker has kept
	Keep     bool
}

// Result ends a task.
type Result struct {
	JSON        []byte
	Problem     string // why a question has no answer
	NotRecorded bool
}

// PermitRequest asks to let a node have an effect.
type PermitRequest struct {
	Node   string
	Effect sdk.Effect
}

// SpreadReply answers a request for a run of its own for each row, once they have all ended.
type SpreadReply struct {
	Verdict
	Runs []workflow.SpreadRun
}

// Verdict answers a request that the daemon may refuse.
type Verdict struct {
	Refusal string
	Stop    string // why the task is to stop, if it is
}

// AsJSON carries a value as the JSON that it is stored as. Gob would lose its nulls.
type AsJSON[T any] struct{ Value T }

// GobEncode implements [encoding/gob.GobEncoder].
func (j AsJSON[T]) GobEncode() ([]byte, error) { return json.Marshal(j.Value) }

// GobDecode implements [encoding/gob.GobDecoder].
func (j *AsJSON[T]) GobDecode(text []byte) error { return json.Unmarshal(text, &j.Value) }
