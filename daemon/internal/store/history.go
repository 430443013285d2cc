package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// The statuses of a run.
const (
	Queued    = "queued"
	Running   = "running"
	Succeeded = "succeeded"
	Failed    = "failed"
	Cancelled = "cancelled"
	Skipped   = "skipped"
	Missed    = "missed" // it stands for one or more times that catchUp dropped
)

// Statuses lists them all.
var Statuses = []string{Queued, Running, Succeeded, Failed, Cancelled, Skipped, Missed}

// What starts a run.
const (
	BySchedule = "schedule"
	ByHand     = "hand"
	ByWebhook  = "webhook"
	ByFile     = "file"
	ByAfter    = "after"
	ByAlert    = "alert"
	ByBackfill = "backfill"
	ByRetry    = "retry"
	ByCall     = "call"
)

// Run is an entry in the history.
type Run struct {
	ID          string            `json:"id"`
	Workflow    string            `json:"workflow"`
	Status      string            `json:"status" enum:"queued,running,succeeded,failed,cancelled,skipped,missed"`
	StartedBy   string            `json:"startedBy" enum:"schedule,hand,webhook,file,after,alert,backfill,retry,call"`
	Env         string            `json:"env,omitempty" doc:"The environment that it was made in."`
	Cause       string            `json:"cause,omitempty" doc:"The run that it follows, alerts of, retries or is called by."`
	ScheduledAt time.Time         `json:"scheduledAt"`
	CreatedAt   time.Time         `json:"createdAt"`
	StartedAt   time.Time         `json:"startedAt,omitzero" doc:"Of the latest attempt."`
	EndedAt     time.Time         `json:"endedAt,omitzero"`
	Attempts    int               `json:"attempts"`
	Worker      string            `json:"worker,omitempty" doc:"The daemon that made the latest attempt."`
	Code        string            `json:"code,omitempty" doc:"Of the failure."`
	Message     string            `json:"message,omitempty" doc:"Why it did not succeed."`
	Params      map[string]string `json:"params,omitempty" doc:"Those that were given and, once it has run, all."`
	Acted       []string          `json:"acted,omitempty" doc:"The nodes that began an effect that cannot safely be repeated."`
	Progress    json.RawMessage   `json:"progress,omitempty" doc:"While it runs: node, type, status, rowsIn, rowsOut, startMs, durationMs and share, for each node that has begun."`
	Nodes       json.RawMessage   `json:"nodes,omitempty" doc:"The report of each node, by its id."`

	seq       int64
	scope     string // of its state, if it is for one row of a caller
	changedAt int64
}

// HasEnded reports whether the run's status is final.
func (r Run) HasEnded() bool { return !r.EndedAt.IsZero() }

const runColumns = `seq, id, workflow, status, started_by, cause, scheduled_at, created_at, changed_at, started_at, ended_at,
	attempts, worker, code, message, params, acting_nodes, progress, nodes, env, scope`

func (r *Run) fields() []any {
	return []any{
		&r.seq, &r.ID, &r.Workflow, &r.Status, &r.StartedBy, &r.Cause, instant{&r.ScheduledAt}, instant{&r.CreatedAt}, &r.changedAt,
		instant{&r.StartedAt}, instant{&r.EndedAt}, &r.Attempts, &r.Worker, &r.Code, &r.Message,
		decoded{&r.Params}, nodeList{&r.Acted}, decoded{&r.Progress}, decoded{&r.Nodes}, &r.Env, &r.scope,
	}
}

// nodeList reads ids that each end in a line break, which no id holds.
type nodeList struct{ into *[]string }

func (n nodeList) Scan(stored any) error {
	for line := range strings.Lines(fmt.Sprintf("%s", stored)) {
		*n.into = append(*n.into, strings.TrimSuffix(line, "\n"))
	}
	return nil
}

// Filter chooses runs. Its zero value chooses all.
type Filter struct {
	Workflow, Status string
	Before           string // the id of a run, to give only those made before it
	Limit            int
	Folders          []string // that the workflow must be in one of, if there are any
}

// Runs returns runs, the latest made first.
func (s *Store) Runs(ctx context.Context, filter Filter) ([]Run, error) {
	query, args := `SELECT `+runColumns+` FROM runs WHERE TRUE`, []any{}
	add := func(clause string, arg any) {
		args = append(args, arg)
		query += fmt.Sprintf(" %s $%d", clause, len(args))
	}
	if filter.Workflow != "" {
		add("AND workflow =", filter.Workflow)
	}
	if filter.Status != "" {
		add("AND status =", filter.Status)
	}
	query, args = inFolders(query, args, filter.Folders)
	if filter.Before != "" {
		last, err := s.Run(ctx, filter.Before)
		if err != nil {
			return nil, err
		}
		add("AND seq <", last.seq)
	}
	query += " ORDER BY seq DESC"
	if filter.Limit > 0 {
		add("LIMIT", filter.Limit)
	}
	return list(ctx, s.session, query, args, (*Run).fields)
}

// inFolders adds to a query that the column workflow is in one of some folders, if there are any.
func inFolders(query string, args []any, folders []string) (string, []any) {
	var tests []string
	for _, folder := range folders {
		args = append(args, folder+"/")
		tests = append(tests, fmt.Sprintf("substr(workflow, 1, length($%d)) = $%[1]d", len(args)))
	}
	if tests == nil {
		return query, args
	}
	return query + " AND (" + strings.Join(tests, " OR ") + ")", args
}

// Run returns one run.
func (s session) Run(ctx context.Context, id string) (run Run, _ error) {
	found, err := s.get(ctx, `SELECT `+runColumns+` FROM runs WHERE id = $1`, []any{id}, run.fields()...)
	if err == nil && !found {
		err = Refuse(ErrNotFound, "there is no run %q in the history", id)
	}
	return run, err
}

// Source returns the text of the workflow that a run was made with.
func (s *Store) Source(ctx context.Context, run Run) (text string, _ error) {
	_, err := s.get(ctx, `SELECT text FROM sources JOIN runs ON hash = source WHERE seq = $1`, []any{run.seq}, &text)
	return text, err
}
