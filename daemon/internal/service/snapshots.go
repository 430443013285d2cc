package service

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/daemon/internal/worker"
)

// Each snapshot is a process. The canvas drops those that it no longer shows, so a tab holds one.
const mostSnapshots, snapshotIdleTime = 16, 10 * time.Minute

// snapshots are runs that are kept for further questions, so that paging through rows does not read the sources again.
type snapshots struct {
	mu   sync.Mutex
	kept []*snapshot // the one used longest ago first
}

type snapshot struct {
	id, workflow string
	run          *worker.Kept
	idle         *time.Timer
}

func (s *snapshots) keep(workflow string, run *worker.Kept) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := &snapshot{id: rand.Text(), workflow: workflow, run: run}
	kept.idle = time.AfterFunc(snapshotIdleTime, func() { s.drop(kept.is) })
	s.kept = append(s.kept, kept)
	if len(s.kept) > mostSnapshots {
		go s.kept[0].close()
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	return kept.id
}

func (s *snapshots) ask(ctx context.Context, workflow, id string, q, answer any) error {
	found := s.use(workflow, id)
	if found == nil {
		return ErrNotKept
	}
	err := found.run.Ask(ctx, q, answer)
	if errors.Is(err, ErrNotKept) || errors.As(err, new(*worker.Failure)) {
		s.drop(found.is)
	}
	return err
}

func (s *snapshots) use(workflow, id string) *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.kept, func(kept *snapshot) bool { return kept.id == id && kept.workflow == workflow })
	if at < 0 {
		return nil
	}
	found := s.kept[at]
	s.kept = append(slices.Delete(s.kept, at, at+1), found)
	found.idle.Reset(snapshotIdleTime) // far longer than a question may take
	return found
}

// drop returns at once. What it returns can wait for the workers to end.
func (s *snapshots) drop(doomed func(*snapshot) bool) *sync.WaitGroup {
	s.mu.Lock()
	defer s.mu.Unlock()
	var closing sync.WaitGroup
	s.kept = slices.DeleteFunc(s.kept, func(kept *snapshot) bool {
		if doomed(kept) {
			closing.Go(kept.close)
		}
		return doomed(kept)
	})
	return &closing
}

func (s *snapshot) is(other *snapshot) bool { return s == other }

func (s *snapshot) close() {
	s.idle.Stop()
	s.run.Close()
}
