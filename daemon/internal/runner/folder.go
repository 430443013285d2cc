package runner

import (
	"fmt"
	"time"

	"github.com/weft/weft/daemon/internal/workflow"
)

// plan is a workflow that has a schedule.
type plan struct {
	name, path, source string
	schedule           *workflow.Schedule
}

// loadFolder reports each invalid workflow, and goes on without it.
func (r *runner) loadFolder() ([]plan, error) {
	paths, err := workflow.Files(r.config.Workflows)
	if err != nil {
		return nil, fmt.Errorf("cannot read the workflows folder: %w", err)
	}
	var plans []plan
	for _, path := range paths {
		text, err := workflow.Read(path)
		if err != nil {
			r.log.Error("a workflow will not run: " + err.Error())
			continue
		}
		w, findings := workflow.Load(path, text, workflow.NewOptions(r.types))
		if w == nil {
			r.log.Error("a workflow is invalid, and will not run\n"+findings.String(), "workflow", workflow.Name(path))
			continue
		}
		if len(findings) > 0 {
			r.log.Warn("a workflow has warnings\n"+findings.String(), "workflow", w.Name)
		}
		if w.Schedule == nil {
			r.log.Info("has no schedule", "workflow", w.Name)
			continue
		}
		r.log.Info("scheduled", "workflow", w.Name, "next", w.Schedule.Next(time.Now()).Format(time.RFC3339))
		plans = append(plans, plan{name: w.Name, path: path, source: string(text), schedule: w.Schedule})
	}
	return plans, nil
}
