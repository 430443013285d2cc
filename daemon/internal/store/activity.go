package store

import (
	"context"
	"fmt"
	"time"
)

// Activity is something that somebody did.
type Activity struct {
	ID       int64     `json:"id"`
	Time     time.Time `json:"time"`
	Actor    string    `json:"actor"`
	Action   string    `json:"action" doc:"Such as run, save, pause, accept or sign-in."`
	Workflow string    `json:"workflow,omitempty"`
	Run      string    `json:"run,omitempty"`
	Detail   string    `json:"detail,omitempty"`
}

// Record adds to the activity log.
func (s *Store) Record(ctx context.Context, a Activity) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return s.exec(ctx, `INSERT INTO activity (happened_at, actor, action, workflow, run, detail) VALUES ({now}, $1, $2, $3, $4, $5)`,
		a.Actor, a.Action, a.Workflow, a.Run, Shorten(a.Detail))
}

// ActivityFilter chooses entries. Its zero value chooses all.
type ActivityFilter struct {
	Workflow, Actor string
	Before          int64 // an entry's id
	Limit           int
	Folders         []string
}

// Activity returns entries, the latest first.
func (s *Store) Activity(ctx context.Context, filter ActivityFilter) ([]Activity, error) {
	query, args := inFolders(`SELECT seq, happened_at, actor, action, workflow, run, detail FROM activity WHERE TRUE`, nil, filter.Folders)
	addIf := func(isSet bool, clause string, arg any) {
		if isSet {
			args = append(args, arg)
			query += fmt.Sprintf(" %s $%d", clause, len(args))
		}
	}
	addIf(filter.Workflow != "", "AND workflow =", filter.Workflow)
	addIf(filter.Actor != "", "AND actor =", filter.Actor)
	addIf(filter.Before > 0, "AND seq <", filter.Before)
	query += " ORDER BY seq DESC"
	addIf(filter.Limit > 0, "LIMIT", filter.Limit)
	return list(ctx, s.session, query, args, func(a *Activity) []any {
		return []any{&a.ID, instant{&a.Time}, &a.Actor, &a.Action, &a.Workflow, &a.Run, &a.Detail}
	})
}
