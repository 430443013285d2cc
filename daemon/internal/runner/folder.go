package runner

import (
	"context"
	"os"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
)

const (
	// Looking works on every file system, network ones too, where notifications do not.
	scanInterval = time.Second
	// An invalid workflow is tried again this often, since what it lacks may be another file, such as its script.
	recheckInterval = 30 * time.Second
)

// folder keeps a schedule going for each file of the workflows folder.
type folder struct {
	*runner
	files      map[string]*file // by the workflow's name
	unreadable bool
}

type file struct {
	lastGood  string
	adopted   bool // lastGood is in force
	unfollow  func()
	stat      os.FileInfo
	recheckAt time.Time // zero unless the file is invalid
	findings  string    // as last logged
	absences  int
}

func (r *runner) newFolder(ctx context.Context) (*folder, error) {
	sources, err := r.store.Sources(ctx)
	f := &folder{runner: r, files: map[string]*file{}}
	for name, source := range sources {
		f.files[name] = &file{lastGood: source, unfollow: func() {}}
	}
	return f, err
}

// watch returns once ctx has ended and no further run will be made.
func (f *folder) watch(ctx context.Context) {
	for ; ctx.Err() == nil; nap(ctx, scanInterval) {
		f.scan(ctx)
	}
	for _, known := range f.files {
		known.unfollow()
	}
}

func (f *folder) scan(ctx context.Context) {
	paths, err := workflow.Files(f.config.Workflows)
	if err != nil && !f.unreadable {
		f.log.Error("cannot read the workflows folder, so the workflows stay as they are: " + err.Error())
	}
	if f.unreadable = err != nil; f.unreadable {
		return
	}
	for _, known := range f.files {
		known.absences++
	}
	for _, path := range paths {
		stat, err := os.Stat(path)
		if err != nil || ctx.Err() != nil {
			continue
		}
		known := f.files[workflow.Name(path)]
		if known == nil {
			known = &file{unfollow: func() {}}
			f.files[workflow.Name(path)] = known
		}
		if known.absences = 0; known.isStale(stat) {
			known.stat = stat
			f.load(ctx, known, path)
		}
	}
	for name, known := range f.files {
		// An editor may take a file away for a moment as it saves.
		if known.absences > 1 && ctx.Err() == nil {
			if known.unfollow(); f.store.Forget(ctx, name) == nil {
				delete(f.files, name)
				f.log.Info("removed", "workflow", name)
			}
		}
	}
}

func (known *file) isStale(stat os.FileInfo) bool {
	return known.stat == nil || !os.SameFile(stat, known.stat) || stat.Size() != known.stat.Size() || !stat.ModTime().Equal(known.stat.ModTime()) ||
		(!known.recheckAt.IsZero() && time.Now().After(known.recheckAt))
}

func (f *folder) load(ctx context.Context, known *file, path string) {
	log := f.log.With("workflow", workflow.Name(path))
	text, err := workflow.Read(path)
	w, findings := workflow.Load(path, text, workflow.NewOptions(f.types))
	said := findings.String()
	if err != nil {
		w, said = nil, err.Error()
	}
	isNews := said != known.findings
	if known.findings, known.recheckAt = said, (time.Time{}); w != nil {
		if said != "" {
			log.Warn("has warnings\n" + said)
		}
		f.adopt(ctx, known, w, path, string(text))
		return
	}
	if known.recheckAt = time.Now().Add(recheckInterval); !known.adopted && known.lastGood != "" {
		if w, _ = workflow.Load(path, []byte(known.lastGood), workflow.NewOptions(f.types)); w != nil {
			f.adopt(ctx, known, w, path, known.lastGood)
		}
	}
	if isNews && known.adopted {
		log.Error("is invalid, so its last good version stays\n" + said)
	} else if isNews {
		log.Error("is invalid, and will not run\n" + said)
	}
}

func (f *folder) adopt(ctx context.Context, known *file, w *workflow.Workflow, path, source string) {
	log, schedule := f.log.With("workflow", w.Name), ""
	if w.Schedule != nil {
		schedule = w.Schedule.String()
	}
	known.unfollow()
	if err := f.store.Adopt(context.WithoutCancel(ctx), w.Name, source, schedule, time.Now()); err != nil {
		log.Error("cannot be recorded, and will be tried again: " + err.Error())
		known.stat, known.adopted = nil, false
		return
	}
	if known.lastGood, known.adopted = source, true; w.Schedule == nil {
		log.Info("has no schedule")
		return
	}
	log.Info("scheduled", "next", w.Schedule.Next(time.Now()).Format(time.RFC3339))
	following, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		f.follow(following, plan{name: w.Name, path: path, source: source, schedule: w.Schedule})
	}()
	known.unfollow = func() {
		stop()
		<-stopped
	}
}
