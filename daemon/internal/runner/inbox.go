package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/place"
)

const (
	// remindInterval is how often the store is told that a file which has had its run is still there.
	remindInterval = store.ArrivalMemory / 10
	// digestAttempts is how often a file is fetched to compare it. One that cannot be read then has its run, which will
	// say why.
	digestAttempts = 3
)

// arrival is one version of a file, and the row that the trigger node gives for it.
type arrival struct {
	Path       string    `json:"path"` // as the pattern has it, so that it means the same on every machine
	Name       string    `json:"name"`
	Size       int64     `json:"size"`
	ModifiedAt time.Time `json:"modifiedAt"`
}

func arrivalOf(f *place.File) arrival {
	shown := f.Path
	if place.Scheme(shown) == "" {
		shown = filepath.Clean(shown)
	}
	return arrival{shown, filepath.Base(f.Name), f.Size, f.Modified.UTC().Truncate(time.Microsecond)}
}

// sighting is what is known of a version that is there now.
type sighting struct {
	offerAt time.Time // when the store is next to hear of it
	digest  string
	fetches int
}

// inbox is the files of one workflow's trigger.
type inbox struct {
	store    *store.Store
	log      *slog.Logger
	workflow string
	seen     map[arrival]*sighting
	gone     map[string]time.Time // when each path that has lately lost its file counts as empty
}

// nextLook is early where a file is settling.
func (b *inbox) nextLook(trigger *workflow.Arrival) time.Time {
	now := time.Now()
	next := now.Add(time.Duration(trigger.EveryMs) * time.Millisecond)
	for _, s := range b.seen {
		if s.offerAt.After(now) && s.offerAt.Before(next) {
			next = s.offerAt
		}
	}
	return next
}

// look offers the files that have settled, the oldest first. One that differs from the pattern only in letter case has
// its run too, since nothing else would tell of it.
func (b *inbox) look(ctx context.Context, where place.Place, trigger *workflow.Arrival) error {
	now := time.Now()
	settled := now.Add(time.Duration(trigger.SettleMs) * time.Millisecond)
	listing, unlisted := where.List(ctx, trigger.Path)
	files := slices.Concat(listing.Files, listing.OtherCase)
	slices.SortFunc(files, func(a, b *place.File) int { return cmp.Or(a.Modified.Compare(b.Modified), cmp.Compare(a.Path, b.Path)) })
	previous := b.seen
	b.seen = map[arrival]*sighting{}
	for file := range previous {
		b.gone[file.Path] = settled
	}
	var failure error
	for _, f := range files {
		file := arrivalOf(f)
		delete(b.gone, file.Path)
		// A version must be seen twice: its time alone would not show that it has stopped growing, as copies keep theirs.
		s, known := previous[file]
		if !known {
			s = &sighting{offerAt: settled}
		} else if failure == nil && !s.offerAt.After(now) {
			if failure = b.offer(ctx, where, trigger, f, s); failure == nil {
				s.offerAt = now.Add(remindInterval)
			}
		}
		b.seen[file] = s
	}
	if errors.Is(failure, store.ErrConflict) || errors.Is(failure, store.ErrBacklog) || errors.Is(failure, store.ErrNotFound) || errors.Is(failure, errMoving) {
		failure = nil // the files wait until the workflow can take them
	}
	if unlisted != nil && !place.IsNotFound(unlisted) {
		return unlisted
	}
	return cmp.Or(failure, b.forgetGone(ctx, now))
}

func (b *inbox) forgetGone(ctx context.Context, now time.Time) error {
	for path, emptyAt := range b.gone {
		if now.After(emptyAt) {
			if err := b.store.Depart(ctx, b.workflow, path); err != nil {
				return err
			}
			delete(b.gone, path)
		}
	}
	return nil
}

var errMoving = errors.New("the file has changed since it was listed")

func (b *inbox) offer(ctx context.Context, where place.Place, trigger *workflow.Arrival, f *place.File, s *sighting) error {
	file := arrivalOf(f)
	version := store.Arrival{Path: file.Path, Version: fmt.Sprintln(file.Size, file.ModifiedAt.UnixMicro(), file.Path)}
	if known, err := b.store.Remind(ctx, b.workflow, version); err != nil || known {
		return err
	}
	if s.digest == "" && s.fetches < digestAttempts && !trigger.EveryChange {
		var err error
		s.fetches++
		if s.digest, err = digestOf(ctx, where, f); err != nil {
			return err
		}
	}
	version.Digest = s.digest
	row, err := json.Marshal(file)
	if err != nil {
		return err
	}
	request := store.Request{Workflow: b.workflow, StartedBy: store.ByFile, Input: store.Input{Rows: row}}
	if trigger.Param != "" {
		request.Params = map[string]string{trigger.Param: file.Path}
	}
	sameRows, err := b.store.Arrive(ctx, request, version)
	if err == nil && sameRows {
		b.log.Info(file.Path + " has the rows that it had, so it starts no run")
	}
	return err
}

func digestOf(ctx context.Context, where place.Place, f *place.File) (string, error) {
	listed := *f
	var copies place.Copies
	defer copies.Close()
	if err := where.Fetch(ctx, f, &copies); err != nil {
		return "", err
	}
	digest, err := f.Digest()
	// A server may give a time less exactly with the file than in its list.
	if f.Changed() || f.Size != listed.Size || f.Modified.Unix() != listed.Modified.Unix() {
		return "", errMoving
	}
	return digest, err
}
