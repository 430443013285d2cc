package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/store"
)

// runsShown is how many runs the table has. JSON has them all.
const runsShown = 30

func runsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "runs",
		Short: "List the daemon's runs, the latest first",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := config.Load(command.Flags())
			if err != nil {
				return exit{exitInvalid, err}
			}
			runs, err := readRuns(command.Context(), settings.Data)
			switch {
			case err != nil:
				return exit{exitFailed, err}
			case asJSON:
				return printJSON(runs)
			case len(runs) == 0:
				fmt.Fprintf(os.Stderr, "there are no runs in %s yet\n", settings.Data)
			default:
				printRuns(runs)
			}
			return nil
		},
	}
	config.AddFlags(command.Flags(), "data", "store")
	command.Flags().BoolVar(&asJSON, "json", false, "print every run as JSON")
	return command
}

func readRuns(ctx context.Context, folder string) ([]store.Run, error) {
	history, err := store.OpenExisting(ctx, folder)
	if errors.Is(err, store.ErrNoStore) {
		return []store.Run{}, nil
	} else if err != nil {
		return nil, err
	}
	defer history.Close()
	return history.Runs(ctx)
}

func printRuns(runs []store.Run) {
	rows := [][]string{{"ID", "WORKFLOW", "SCHEDULED", "STATUS", "TIME", ""}}
	for _, run := range runs[:min(len(runs), runsShown)] {
		took := "-"
		if !run.EndedAt.IsZero() && !run.StartedAt.IsZero() {
			took = shortDuration(run.EndedAt.Sub(run.StartedAt))
		}
		message, _, _ := strings.Cut(run.Message, "\n")
		rows = append(rows, []string{run.ID, run.Workflow, run.ScheduledAt.Format(time.RFC3339), run.Status, took, message})
	}
	printColumns(os.Stdout, "llllrl", rows)
	if len(runs) > runsShown {
		fmt.Printf("and %d earlier runs, which --json lists too\n", len(runs)-runsShown)
	}
}
