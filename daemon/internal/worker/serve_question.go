package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/sdk"
)

// answer takes the runs that were kept before, and returns those that are kept now.
func (j *job) answer(ctx context.Context, runs []*explain.Run) (_ Result, kept []*explain.Run) {
	if q, isAboutText := j.Question.(question.Columns); isAboutText {
		w := j.Subjects[0].Live
		return answered(q.Describe(ctx, w.Path, w.Text, j.options(w), w.Carried.Value.Shapes)), runs
	}
	for _, run := range runs {
		run.Resume(ctx)
	}
	var readings *record.Readings
	if len(j.Subjects) > 1 {
		readings = new(record.Readings)
		defer readings.Close()
	}
	for _, subject := range j.Subjects {
		run, err := j.open(ctx, subject, readings)
		if err != nil {
			closeAll(runs)
			return unanswered(err), nil
		}
		if j.Keep && subject.Recording != nil {
			run.TraceAhead()
		}
		runs = append(runs, run)
	}
	if j.Keep {
		kept = runs
	} else {
		defer closeAll(runs)
	}
	answer, err := question.Answer(j.Question, runs)
	if err != nil {
		return unanswered(err), kept
	}
	return answered(answer), kept
}

func answered(answer any) Result {
	text, err := json.Marshal(answer)
	if len(text) > mostAnswerBytes {
		err = fmt.Errorf("the answer is larger than %s; ask for fewer rows, or ask on the command line", sdk.ByteSize(mostAnswerBytes))
	}
	if err != nil {
		return unanswered(err)
	}
	return Result{JSON: text}
}

func (j *job) open(ctx context.Context, subject Subject, readings *record.Readings) (*explain.Run, error) {
	if subject.Recording != nil {
		return subject.Recording.Open(ctx, j.Memory)
	}
	w, findings := j.load(subject.Live)
	if w == nil {
		return nil, errors.New(findings.String())
	}
	carried := subject.Live.Carried.Value
	return explain.Live(ctx, w, readings, engine.Options{Memory: j.Memory, Progress: carried.Progress, Shapes: carried.Shapes})
}

func unanswered(err error) Result {
	return Result{Problem: store.Shorten(err.Error()), NotRecorded: errors.Is(err, record.ErrNotRecorded)}
}

func closeAll(runs []*explain.Run) {
	for _, run := range runs {
		run.Close()
	}
}
