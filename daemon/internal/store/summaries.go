package store

import "context"

// Summary is a workflow with its latest run.
type Summary struct {
	Workflow
	LastRun *Run `json:"lastRun,omitempty" doc:"Without its nodes."`
	Running *Run `json:"running,omitempty" doc:"The run that is going on, which later entries may hide from lastRun."`
	Outcome *Run `json:"outcome,omitempty" doc:"The latest run that succeeded or failed."`
	Waiting int  `json:"waiting" doc:"How many of its runs are queued."`
	Behind  bool `json:"behind" doc:"A scheduled run is still queued when the next falls due, or no more runs may wait."`
}

// Summaries returns the workflows whose files are there, in name order.
func (s *Store) Summaries(ctx context.Context) ([]Summary, error) {
	workflows, err := s.Workflows(ctx)
	if err != nil {
		return nil, err
	}
	var latest, running, outcomes map[string]*Run
	if latest, err = s.runOfEach(ctx, `SELECT (SELECT max(seq) FROM runs WHERE workflow = name) FROM workflows`); err != nil {
		return nil, err
	}
	if running, err = s.runOfEach(ctx, `SELECT min(seq) FROM runs WHERE ended_at IS NULL AND status = 'running' GROUP BY workflow`); err != nil {
		return nil, err
	}
	if outcomes, err = s.runOfEach(ctx, `
		SELECT (SELECT seq FROM runs WHERE workflow = name AND status IN ('succeeded', 'failed') ORDER BY seq DESC LIMIT 1) FROM workflows`); err != nil {
		return nil, err
	}
	lines, err := s.lineLengths(ctx)
	summaries := make([]Summary, len(workflows))
	for i, w := range workflows {
		line := lines[w.Name]
		summaries[i] = Summary{w, latest[w.Name], running[w.Name], outcomes[w.Name], line.queued, line.scheduled > 1 || line.limited >= MostWaiting}
	}
	return summaries, err
}

// runOfEach returns, by workflow and without their nodes, the runs whose seq a query gives.
func (s *Store) runOfEach(ctx context.Context, query string) (map[string]*Run, error) {
	runs, err := list(ctx, s.session, `SELECT `+runColumns+` FROM runs WHERE seq IN (`+query+`)`, nil, (*Run).fields)
	byWorkflow := make(map[string]*Run, len(runs))
	for _, run := range runs {
		run.Nodes, byWorkflow[run.Workflow] = nil, &run
	}
	return byWorkflow, err
}

// lineLength counts a workflow's unfinished runs.
type lineLength struct {
	workflow          string
	queued, scheduled int // the second are queued too
	limited           int // those that count towards [MostWaiting]
}

func (s *Store) lineLengths(ctx context.Context) (map[string]lineLength, error) {
	lengths, err := list(ctx, s.session, `
		SELECT workflow, count(*) FILTER (WHERE status = 'queued'), count(*) FILTER (WHERE status = 'queued' AND started_by = $1),
			count(*) FILTER (WHERE started_by <> $2 AND scope = '')
		FROM runs WHERE ended_at IS NULL GROUP BY workflow`, []any{BySchedule, ByBackfill},
		func(l *lineLength) []any { return []any{&l.workflow, &l.queued, &l.scheduled, &l.limited} })
	byName := make(map[string]lineLength, len(lengths))
	for _, length := range lengths {
		byName[length.workflow] = length
	}
	return byName, err
}
