package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/glob"
)

// remindInterval is how often the store is told that a file which has had its run is still there.
const remindInterval = store.ArrivalMemory / 10

// arrival is one version of a file, and the row that the trigger node gives for it.
type arrival struct {
	Path       string    `json:"path"` // as the pattern has it, so that it means the same on every machine
	Name       string    `json:"name"`
	Size       int64     `json:"size"`
	ModifiedAt time.Time `json:"modifiedAt"`
}

// inbox remembers when each version that is there now is next to be offered to the store.
type inbox map[arrival]time.Time

// watchArrivals looks for files, as notifications would miss those that another machine writes.
func (r *Runner) watchArrivals(ctx context.Context) {
	trouble := complaint{log: r.log, task: "record arriving files"}
	for inboxes := map[string]inbox{}; ctx.Err() == nil; nap(ctx, tick) {
		var failures error
		previous := inboxes
		inboxes = map[string]inbox{}
		for _, w := range *r.watched.Load() {
			var err error
			inboxes[w.Name], err = r.offerArrivals(ctx, w.Name, w.Triggers.File, previous[w.Name])
			failures = errors.Join(failures, err)
		}
		trouble.tell(ctx, failures)
	}
}

func (r *Runner) offerArrivals(ctx context.Context, name string, trigger *workflow.Arrival, previous inbox) (inbox, error) {
	now, current := time.Now(), inbox{}
	var failure error
	for _, file := range findArrivals(ctx, r.config.Workflows, trigger.Path) {
		// A version must be seen twice: its time alone would not show that it has stopped growing, as copies keep theirs.
		offerAt, known := previous[file]
		if !known {
			offerAt = now.Add(time.Duration(trigger.SettleMs) * time.Millisecond)
		} else if failure == nil && !offerAt.After(now) {
			if failure = r.offer(ctx, name, trigger.Param, file); failure == nil {
				offerAt = now.Add(remindInterval)
			}
		}
		current[file] = offerAt
	}
	if errors.Is(failure, store.ErrConflict) || errors.Is(failure, store.ErrBacklog) || errors.Is(failure, store.ErrNotFound) {
		return current, nil // the files wait until the workflow can take them
	}
	return current, failure
}

func (r *Runner) offer(ctx context.Context, name, param string, file arrival) error {
	row, err := json.Marshal(file)
	if err != nil {
		return err
	}
	request := store.Request{Workflow: name, StartedBy: store.ByFile, Input: store.Input{Rows: row}}
	if param != "" {
		request.Params = map[string]string{param: file.Path}
	}
	return r.Store.Arrive(ctx, request, fmt.Sprintln(file.Size, file.ModifiedAt.UnixMicro(), file.Path))
}

// findArrivals returns the files that match a pattern, the oldest first. One that differs only in letter case has
// its run too, since nothing else would tell of it.
func findArrivals(ctx context.Context, folder, pattern string) (found []arrival) {
	matched, _ := glob.Find(ctx, glob.Disk, folder, pattern) // a folder that cannot be read now is looked at again
	for _, name := range slices.Concat(matched.Names, matched.OtherCase) {
		stat, err := os.Stat(filepath.Join(matched.Folder, name))
		if err != nil {
			continue
		}
		path := filepath.Join(matched.Root, name)
		found = append(found, arrival{path, stat.Name(), stat.Size(), stat.ModTime().UTC().Truncate(time.Microsecond)})
	}
	slices.SortFunc(found, func(a, b arrival) int { return cmp.Or(a.ModifiedAt.Compare(b.ModifiedAt), cmp.Compare(a.Path, b.Path)) })
	return found
}
