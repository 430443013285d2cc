package store

import (
	"context"
	"time"
)

// followInterval is how often a follower looks. Only the store knows what other daemons are doing.
const followInterval = 200 * time.Millisecond

// FollowRun gives a run whenever it changes, with its new log lines, from the first, until it has ended.
func (s *Store) FollowRun(ctx context.Context, id string, emit func(Run, []LogLine) error) error {
	var last Run
	for position := int64(0); ; {
		// The run is read first: if it has ended, its log is whole.
		run, err := s.Run(ctx, id)
		if err != nil {
			return err
		}
		var lines []LogLine
		if lines, position, err = s.logAfter(ctx, run, position); err != nil {
			return err
		}
		if len(lines) > 0 || run.version() != last.version() {
			if err := emit(run, lines); err != nil {
				return err
			}
		}
		last = run
		if run.HasEnded() {
			return nil
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

type version struct {
	changedAt int64
	status    string
}

func (r Run) version() version { return version{r.changedAt, r.Status} }

// FollowRuns calls ready, and from then on gives each run that is made or changes, until ctx ends.
// Of several changes in quick succession it may give only the last.
func (s *Store) FollowRuns(ctx context.Context, ready func(), emit func(Run) error) error {
	// A change is stamped before it is committed, so each look reaches back over those before it.
	const overlapMs = 6000
	var since int64
	if _, err := s.get(ctx, `SELECT {now}`, nil, &since); err != nil {
		return err
	}
	ready()
	for told, start := map[int64]version{}, since; ; {
		runs, err := list(ctx, s.session, `SELECT `+runColumns+` FROM runs WHERE changed_at >= $1 ORDER BY changed_at, seq`,
			[]any{max(start, since-overlapMs)}, (*Run).fields)
		if err != nil {
			return err
		}
		seen := make(map[int64]version, len(runs))
		for _, run := range runs {
			seen[run.seq], since = run.version(), max(since, run.changedAt)
			if told[run.seq] != run.version() {
				if err := emit(run); err != nil {
					return err
				}
			}
		}
		told = seen
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(followInterval):
		return nil
	}
}
