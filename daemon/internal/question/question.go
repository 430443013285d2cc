// Package question lists what can be asked about a run's rows. A command answers a question in its own process, and
// the daemon sends the same value to a worker.
package question

import (
	"context"
	"encoding/gob"
	"fmt"
	"path"
	"reflect"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/sdk"
)

// Question is a struct of exported fields whose answer is an A, which must survive a trip through JSON.
type Question[A any] interface {
	// UpTo is the last node that has to run, or "" for all.
	UpTo() string
	// Answer is given the runs that are asked about, in order.
	Answer(runs []*explain.Run) (A, error)
}

// Check refuses a question that makes no sense of any run.
func Check(q any) error {
	if checker, ok := q.(interface{ check() error }); ok {
		return checker.check()
	}
	return nil
}

type kind func(q any, runs []*explain.Run) (any, error)

var kinds = map[reflect.Type]kind{}

// register lets a kind of question travel to a worker.
func register[A any](example Question[A]) {
	gob.Register(example)
	kinds[reflect.TypeOf(example)] = func(q any, runs []*explain.Run) (any, error) { return q.(Question[A]).Answer(runs) }
}

// Answer answers a question whose type is known only as the program runs.
func Answer(q any, runs []*explain.Run) (any, error) { return kinds[reflect.TypeOf(q)](q, runs) }

// Recording names a recorded run.
type Recording struct {
	ID       string
	Workflow string // that the run must be of, or "" for any
	// InAnyFolder takes Workflow for the stem of a file, which a daemon may know by a longer name.
	InAnyFolder bool
	Folders     []string
}

// OtherWorkflowError refuses a recording of another workflow than the one that is asked about.
type OtherWorkflowError struct{ id, recorded, wanted string }

func (e OtherWorkflowError) Error() string {
	return fmt.Sprintf("run %s is of the workflow %q, not %q", e.id, e.recorded, e.wanted)
}

// Open returns a run that the caller must close.
func (r Recording) Open(ctx context.Context, memory sdk.ByteSize) (*explain.Run, error) {
	recording, err := record.Open(r.ID, r.Folders...)
	if err != nil {
		return nil, err
	}
	if r.Workflow != "" && recording.Workflow != r.Workflow && (!r.InAnyFolder || path.Base(recording.Workflow) != r.Workflow) {
		return nil, OtherWorkflowError{r.ID, recording.Workflow, r.Workflow}
	}
	return explain.New(ctx, recording, memory)
}
