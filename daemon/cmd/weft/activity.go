package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/store"
)

func activityCommand() *cobra.Command {
	var filter store.ActivityFilter
	command := onStore(&cobra.Command{
		Use: "activity", Short: "List who ran, saved, paused or accepted what, and who signed in, the latest first", Args: cobra.NoArgs,
	}, func(ctx context.Context, c client, _ []string) error {
		if filter.Limit <= 0 && !c.asJSON {
			filter.Limit = runsShown
		}
		entries, err := c.Activity(ctx, filter)
		if err != nil {
			return err
		} else if c.asJSON {
			return printJSON(entries)
		}
		rows := [][]string{{"TIME", "WHO", "DID", "WORKFLOW", "RUN", ""}}
		for _, e := range entries {
			rows = append(rows, []string{e.Time.Format(time.RFC3339), e.Actor, e.Action, cmp.Or(e.Workflow, "-"), cmp.Or(e.Run, "-"), e.Detail})
		}
		printColumns(os.Stdout, "llllll", rows)
		return nil
	})
	command.Flags().StringVar(&filter.Workflow, "workflow", "", "list only what was done to the workflow with this `NAME`")
	command.Flags().StringVar(&filter.Actor, "actor", "", "list only what was done by this `NAME`")
	command.Flags().IntVar(&filter.Limit, "limit", 0, fmt.Sprintf("list at most this many (default %d, and with --json all)", runsShown))
	return command
}
