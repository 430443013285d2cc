package store

import (
	"testing"

	"github.com/weft/weft/daemon/internal/workflow"
)

func TestARenameTakesTheHistoryAlongAndLosesNoOther(t *testing.T) {
	onEachDatabase(t, func(f fixture) {
		ctx := f.t.Context()
		for _, name := range []string{"old", "new"} {
			f.adopt(name, everySecond("all", "queue"))
		}
		f.fire(0, 1)
		f.refused(f.Rename(ctx, "old", "free", second(2)), ErrConflict)
		f.refused(f.RemoveIdle(ctx, "new", second(2)), ErrConflict)
		f.finish("old", Succeeded)
		f.finish("new", Failed)
		f.ok(f.RemoveIdle(ctx, "new", second(2)))

		f.ok(f.Rename(ctx, "old", "new", second(3)))
		f.expect("new", "1s:succeeded")
		f.expect("new (until 2026-03-01 00:00:03.000)", "1s:failed")
		all := must(f.Summaries(ctx))
		if len(all) != 1 || all[0].Paused || !all[0].LastSuccessAt.Equal(second(1)) || all[0].Outcome.Status != Succeeded {
			f.t.Fatalf("%+v", all)
		}
		f.adopt("old", workflow.Outline{})
		if back := must(f.Workflow(ctx, "old")); !back.Paused || !back.LastSuccessAt.IsZero() {
			f.t.Fatalf("the file came back as %+v", back)
		}
	})
}
