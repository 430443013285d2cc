package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/logline"
)

// runsShown is how many runs the table has by default. JSON has them all.
const runsShown = 30

func runsCommand() *cobra.Command {
	var filter store.Filter
	var source bool
	command := onStore(&cobra.Command{
		Use:   "runs [RUN]",
		Short: "List the daemon's runs, the latest first, or show one",
		Long:  "List the daemon's runs, the latest first, or show one.\nRUN is a run's id, or a workflow's name for its latest run.",
		Args:  cobra.MaximumNArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if err := service.CheckFilter(filter); err != nil {
				return err
			}
			if source && len(args) == 0 {
				return errors.New("--source needs a RUN")
			}
			return nil
		},
	}, func(ctx context.Context, c client, args []string) error {
		if len(args) == 1 {
			return c.showRun(ctx, args[0], source)
		}
		return c.listRuns(ctx, filter)
	})
	// Before the daemon's first start the history is empty, which is no failure.
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		err := run(command, args)
		if !errors.Is(err, store.ErrNoStore) || len(args) > 0 {
			return err
		}
		if asJSON, _ := command.Flags().GetBool("json"); asJSON {
			return printJSON([]store.Run{})
		}
		fmt.Fprintln(os.Stderr, "weft: there are no runs:", errors.Unwrap(err))
		return nil
	}
	command.Flags().StringVar(&filter.Workflow, "workflow", "", "list only the runs of the workflow with this `NAME`")
	command.Flags().StringVar(&filter.Status, "status", "", "list only the runs with this `STATUS`")
	command.Flags().IntVar(&filter.Limit, "limit", 0, fmt.Sprintf("list at most this many (default %d, and with --json all)", runsShown))
	command.Flags().BoolVar(&source, "source", false, "print the workflow's text as RUN had it")
	return command
}

func (c client) listRuns(ctx context.Context, filter store.Filter) error {
	if filter.Limit <= 0 && !c.asJSON {
		filter.Limit = runsShown
	}
	runs, err := c.Runs(ctx, filter)
	switch {
	case err != nil:
		return err
	case c.asJSON:
		return printJSON(runs)
	case len(runs) == 0:
		fmt.Fprintln(os.Stderr, "there are no such runs")
		return nil
	}
	printRuns(runs)
	if len(runs) == filter.Limit {
		fmt.Fprintf(os.Stderr, "these are the latest %d; --limit shows more\n", len(runs))
	}
	return nil
}

func printRuns(runs []store.Run) {
	rows := [][]string{{"ID", "WORKFLOW", "BY", "SCHEDULED", "STATUS", "TIME", ""}}
	for _, run := range runs {
		took := "-"
		if run.HasEnded() && !run.StartedAt.IsZero() {
			took = shortDuration(run.EndedAt.Sub(run.StartedAt))
		}
		rows = append(rows, []string{run.ID, run.Workflow, run.StartedBy, run.ScheduledAt.Format(time.RFC3339), run.Status, took, firstLine(run.Message)})
	}
	printColumns(os.Stdout, "lllllrl", rows)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (c client) showRun(ctx context.Context, idOrName string, onlySource bool) error {
	run, err := c.Run(ctx, idOrName)
	switch {
	case err != nil:
		return err
	case c.asJSON:
		return printJSON(run)
	case onlySource:
		fmt.Print(run.Source)
		return nil
	}
	printRuns([]store.Run{run.Run})
	if run.Env != "" {
		fmt.Println("\nin the environment", run.Env)
	}
	if len(run.Params) > 0 {
		fmt.Println()
	}
	for _, name := range slices.Sorted(maps.Keys(run.Params)) {
		fmt.Println(logline.Printable(name + " = " + run.Params[name]))
	}
	if run.Nodes == nil {
		return nil
	}
	var nodes engine.NodeReports
	if err := json.Unmarshal(run.Nodes, &nodes); err != nil {
		return err
	}
	printNodes(os.Stdout, nodes)
	return nil
}
