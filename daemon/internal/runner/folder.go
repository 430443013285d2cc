package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/internal/workflow"
)

const (
	// Notifications make an edit count at once. Looking covers the file systems that give none, network ones among them.
	// A large folder is looked at less often, to keep an idle daemon idle.
	scanInterval, intervalPerFile = 3 * time.Second, 10 * time.Millisecond
	// listShare keeps subfolders with many data files from taking more than a small share of the time.
	listShare = 50
	// An editor may write a file in steps, or take it away for a moment as it saves.
	saveTime, absenceTime = 100 * time.Millisecond, time.Second
	// An invalid workflow is tried again this often, since what it lacks may be another file, such as its script.
	recheckInterval = 10 * time.Second
)

// folder puts each file of the workflows folder in the store, whenever it changes.
type folder struct {
	*Runner
	files     map[string]*file  // by the workflow's name
	typeCount int               // as of the last scan
	changed   bool              // since the file triggers were last read
	listTime  time.Duration     // how long the last listing took
	watcher   *fsnotify.Watcher // nil where the system tells of no changes
}

type file struct {
	stat      os.FileInfo // nil until it has been loaded
	seenAt    time.Time
	missedAt  time.Time              // when it was first found gone
	recheckAt time.Time              // zero unless the file is invalid
	findings  string                 // as last logged
	consulted map[string]os.FileInfo // the other files that it depends on, with nil for one that is not there
	inbox     string                 // the pattern of the folders that its file trigger takes files from
	hasWarned bool                   // of a workflow in there
}

// openFolder brings the store up to date, so that nothing is scheduled from a version that has since been replaced.
// Files that are as the store has them are checked by the next scan, so as not to hold up the start.
func (r *Runner) openFolder(ctx context.Context) (*folder, error) {
	stored, err := r.Store.Workflows(ctx)
	if err != nil {
		return nil, err
	}
	f, unchanged := &folder{Runner: r, files: map[string]*file{}, changed: true}, map[string]bool{}
	for _, w := range stored {
		text, err := workflow.Read(workflow.Path(r.config.Workflows, w.Name))
		f.files[w.Name], unchanged[w.Name] = &file{inbox: f.inboxOf(w.Name, w.Outline)}, err == nil && w.Has(text)
	}
	if err := f.pauseUncovered(ctx); err != nil {
		return nil, err
	}
	return f, f.scan(ctx, unchanged)
}

func (f *folder) watch(ctx context.Context) {
	edits := f.edits(ctx)
	trouble := complaint{log: f.log, task: "keep up with the workflows folder"}
	for ctx.Err() == nil {
		trouble.tell(ctx, f.scan(ctx, nil))
		select {
		case <-ctx.Done():
		case <-time.After(f.interval()):
		case <-edits:
			nap(ctx, saveTime)
		case scanned := <-f.rescans:
			trouble.tell(ctx, f.scan(ctx, nil))
			close(scanned)
		}
	}
}

func (f *folder) interval() time.Duration {
	for _, known := range f.files {
		if !known.missedAt.IsZero() {
			return absenceTime
		}
	}
	return max(scanInterval, time.Duration(len(f.files))*intervalPerFile, listShare*f.listTime)
}

// edits signals changes to workflow files, where the system tells of them.
func (f *folder) edits(ctx context.Context) <-chan struct{} {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	f.watcher = watcher
	f.follow(f.config.Workflows)
	edits := make(chan struct{}, 1)
	go func() {
		defer watcher.Close()
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Errors: // an edit that goes untold is found by looking
			case event := <-watcher.Events:
				if strings.HasSuffix(event.Name, ".toml") {
					signal(edits)
				}
			}
		}
	}()
	return edits
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (f *folder) scan(ctx context.Context, passOver map[string]bool) error {
	now := time.Now()
	paths, err := workflow.Files(f.config.Workflows)
	if err != nil {
		return err
	}
	f.listTime = time.Since(now)
	// A workflow stays for as long as any daemon has its file.
	removed, err := f.Store.Removed(ctx)
	if err != nil {
		return err
	}
	for _, name := range removed {
		if known := f.files[name]; known != nil {
			known.stat, known.findings = nil, ""
		}
	}
	// A plugin that has just come may be what an invalid workflow lacked.
	if count := len(f.types()); count != f.typeCount {
		f.typeCount = count
		for _, known := range f.files {
			if !known.recheckAt.IsZero() {
				known.stat = nil
			}
		}
	}
	for _, path := range paths {
		name := workflow.NameIn(f.config.Workflows, path)
		stat, err := os.Stat(path)
		if err != nil || f.hasArrived(name, path) {
			continue
		}
		known := f.files[name]
		if known == nil {
			known = &file{}
			f.files[name] = known
		}
		known.seenAt = now
		if !passOver[name] && known.isStale(stat) {
			if err := f.load(ctx, known, name, path); err != nil {
				return err
			}
			known.stat, f.changed = stat, true
		}
	}
	return errors.Join(f.removeAbsent(ctx, now), f.readFileTriggers(ctx))
}

func (known *file) isStale(stat os.FileInfo) bool {
	for path, was := range known.consulted {
		if now, _ := os.Stat(path); hasChanged(was, now) {
			return true
		}
	}
	return hasChanged(known.stat, stat) || (!known.recheckAt.IsZero() && time.Now().After(known.recheckAt))
}

// hasChanged takes nil for a file that is not there.
func hasChanged(was, now os.FileInfo) bool {
	if was == nil || now == nil {
		return (was == nil) != (now == nil)
	}
	return !os.SameFile(was, now) || was.Size() != now.Size() || !was.ModTime().Equal(now.ModTime())
}

func (f *folder) removeAbsent(ctx context.Context, now time.Time) error {
	for name, known := range f.files {
		switch {
		case known.seenAt.Equal(now):
			known.missedAt = time.Time{}
		case known.missedAt.IsZero() && !known.seenAt.IsZero():
			known.missedAt = now
		case now.Sub(known.missedAt) > absenceTime:
			if err := f.Store.Remove(ctx, name, now); err != nil {
				return err
			}
			delete(f.files, name)
			f.changed = true
			f.log.Info("removed", "workflow", name)
		}
	}
	return nil
}

func (f *folder) readFileTriggers(ctx context.Context) error {
	if !f.changed {
		return nil
	}
	workflows, err := f.Store.Workflows(ctx)
	if err == nil {
		f.changed = false
		f.watched.Store(new(slices.Clone(slices.DeleteFunc(workflows, func(w store.Workflow) bool { return w.Triggers.File == nil }))))
	}
	return err
}

func (f *folder) load(ctx context.Context, known *file, name, path string) error {
	log := f.log.With("workflow", name)
	text, err := workflow.Read(path)
	options := f.loadOptions(name)
	f.follow(filepath.Dir(path))
	known.consulted = map[string]os.FileInfo{}
	options.Consult = func(other string) { known.consulted[other], _ = os.Stat(other) }
	w, findings := workflow.Load(path, text, options)
	said := store.Shorten(findings.String())
	if err != nil {
		w, said = nil, err.Error()
	}
	if w == nil {
		return f.reject(ctx, known, name, said)
	}
	next, err := f.Store.Adopt(ctx, name, text, w.Outline, time.Now())
	if err != nil {
		return err
	}
	known.findings, known.recheckAt, known.inbox = said, time.Time{}, f.inboxOf(name, w.Outline)
	if said != "" {
		log.Warn("has warnings\n" + said)
	}
	signal(f.rescheduled)
	if next.IsZero() {
		log.Info("loaded, with no schedule")
	} else {
		log.Info("scheduled", "next", next.UTC().Format(time.RFC3339))
	}
	return nil
}

func (f *folder) reject(ctx context.Context, known *file, name, problem string) error {
	if problem != known.findings {
		stays, err := f.Store.Reject(ctx, name, problem, time.Now())
		if err != nil {
			return err
		}
		consequence := "and will not run"
		if stays {
			consequence = "so its last good version stays"
		}
		f.log.Error("is invalid, "+consequence+"\n"+problem, "workflow", name)
	}
	known.findings, known.recheckAt = problem, time.Now().Add(recheckInterval)
	return nil
}

// Rescan returns once the daemon has taken up the workflows folder as it is now.
func (r *Runner) Rescan(ctx context.Context) {
	scanned := make(chan struct{})
	select {
	case r.rescans <- scanned:
		<-scanned
	case <-time.After(time.Minute): // the daemon is stopping, and the next one will read the folder
	case <-ctx.Done():
	}
}
