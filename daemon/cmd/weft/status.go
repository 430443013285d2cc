package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/store"
)

func statusCommand() *cobra.Command {
	return onStore(&cobra.Command{
		Use:   "status",
		Short: "Show which daemons are up, and each workflow's next time and latest run",
		Args:  cobra.NoArgs,
	}, func(ctx context.Context, c client, _ []string) error {
		status, err := c.Status(ctx)
		if err != nil {
			return err
		}
		if c.asJSON {
			return printJSON(status)
		}
		printStatus(status)
		return nil
	})
}

func printStatus(status store.Status) {
	var names []string
	for _, worker := range status.Workers {
		names = append(names, worker.Name)
	}
	up := "no daemon is up"
	if len(names) > 0 {
		up = "up: " + strings.Join(names, ", ")
	}
	fmt.Printf("%s; %d running, %d queued\n\n", up, status.Running, status.Queued)
	rows := [][]string{{"WORKFLOW", "STATE", "NEXT", "LATEST RUN", "STATUS", ""}}
	for _, w := range status.Workflows {
		row := []string{w.Name, workflowState(w), "-", "-", "-", firstLine(w.Problem)}
		if w.Behind && w.Problem == "" {
			row[5] = fmt.Sprintf("%d runs are waiting", w.Waiting)
		}
		if !w.NextAt.IsZero() {
			row[2] = w.NextAt.Format(time.RFC3339)
		}
		if w.LastRun != nil {
			row[3], row[4] = w.LastRun.ScheduledAt.Format(time.RFC3339), w.LastRun.Status
		}
		rows = append(rows, row)
	}
	printColumns(os.Stdout, "llllll", rows)
}

func workflowState(w store.Summary) string {
	switch {
	case !w.Runnable:
		return "invalid"
	case w.Hold != "":
		return "held"
	case w.IsStep:
		return "step"
	case w.Late:
		return "late"
	case w.Paused:
		return "paused"
	case w.Behind:
		return "behind"
	case w.Problem != "":
		return "last good version"
	}
	return "active"
}
