package runner

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/place"
)

// follow asks to be told of edits in a folder. Without that, they are found by looking.
func (f *folder) follow(dir string) {
	if f.watcher != nil {
		_ = f.watcher.Add(dir)
	}
}

// pauseUncovered keeps an upgrade from starting what an earlier weft passed over, which may be a draft or an archive.
func (f *folder) pauseUncovered(ctx context.Context) error {
	paths, err := workflow.Files(f.config.Workflows)
	if err != nil {
		return err
	}
	names, err := f.Store.Uncover(ctx, func() (names []string) {
		for _, path := range paths {
			name := workflow.NameIn(f.config.Workflows, path)
			if text, _ := workflow.Read(path); strings.Contains(name, "/") && !workflow.IsStep(text) {
				names = append(names, name)
			}
		}
		return names
	}, time.Now())
	for i := 0; i < len(names) && err == nil; i++ {
		f.log.Warn("is in a subfolder, which this upgrade is the first to serve, so it starts paused", "workflow", names[i])
	}
	return err
}

// inboxOf returns the folder of a workflow's file trigger, or "" if it has none on this disk beside its own.
func (f *folder) inboxOf(name string, outline workflow.Outline) string {
	trigger := outline.Triggers.File
	if trigger == nil || place.Scheme(trigger.Path) != "" {
		return ""
	}
	own, inbox := filepath.Dir(workflow.Path(f.config.Workflows, name)), filepath.Dir(trigger.Path)
	if !filepath.IsAbs(inbox) {
		inbox = filepath.Join(own, inbox)
	}
	if up, err := filepath.Rel(inbox, own); err == nil && filepath.IsLocal(up) {
		return ""
	}
	return filepath.ToSlash(inbox)
}

// hasArrived reports whether a file lies where others leave data, and so must never be run.
func (f *folder) hasArrived(name, path string) bool {
	if !strings.Contains(name, "/") {
		return false
	}
	for owner, known := range f.files {
		if known.inbox != "" && owner != name && glob.MatchesInAnyCase(known.inbox+"/**/*", filepath.ToSlash(path)) {
			if !known.hasWarned {
				f.log.Warn("its file trigger watches a folder that has "+name+".toml, so no workflow in there is served", "workflow", owner)
			}
			known.hasWarned = true
			return true
		}
	}
	return false
}
