package api

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/inspect/explain"
)

// A snapshot holds its tables in memory, so few are kept, and not for long.
const mostSnapshots, snapshotIdleTime = 2, 10 * time.Minute

// snapshots are runs that are kept for further questions, so that paging through rows does not read the sources again.
type snapshots struct {
	mu   sync.Mutex
	kept []*snapshot // the one used longest ago first
}

type snapshot struct {
	id, workflow string
	run          *explain.Run
	done         func()
	idle         *time.Timer
}

func (s *snapshots) keep(workflow string, run *explain.Run, done func()) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := &snapshot{id: rand.Text(), workflow: workflow, run: run, done: done}
	kept.idle = time.AfterFunc(snapshotIdleTime, func() { s.drop(func(other *snapshot) bool { return other == kept }) })
	if s.kept = append(s.kept, kept); len(s.kept) > mostSnapshots {
		s.kept[0].close()
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	return kept.id
}

func (s *snapshots) resume(ctx context.Context, workflow, id string) (*explain.Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.kept, func(kept *snapshot) bool { return kept.id == id && kept.workflow == workflow })
	if at < 0 || !s.kept[at].idle.Stop() {
		return nil, huma.Error410Gone("that snapshot is no longer kept; ask for a preview again")
	}
	found := s.kept[at]
	s.kept = append(slices.Delete(s.kept, at, at+1), found)
	found.idle.Reset(snapshotIdleTime) // far longer than a question may take
	found.run.Resume(ctx)
	return found.run, nil
}

func (s *snapshots) drop(doomed func(*snapshot) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept = slices.DeleteFunc(s.kept, func(kept *snapshot) bool {
		if doomed(kept) {
			kept.close()
		}
		return doomed(kept)
	})
}

func (s *snapshot) close() {
	s.idle.Stop()
	s.done()
}
