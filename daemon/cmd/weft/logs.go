package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/logline"
)

func logsCommand() *cobra.Command {
	var follow bool
	command := onLedger(&cobra.Command{
		Use:   "logs RUN",
		Short: "Print the log of a run, or of a workflow's latest run",
		Args:  cobra.ExactArgs(1),
	}, func(ctx context.Context, l ledger, args []string) error {
		run, err := l.find(ctx, args[0])
		if err != nil {
			return err
		}
		if follow {
			return l.followLog(ctx, run)
		}
		lines, err := l.Log(ctx, run)
		if err == nil && l.asJSON {
			return printJSON(lines)
		}
		if printLogLines(os.Stdout, lines); err == nil && len(lines) == 0 {
			fmt.Fprintf(os.Stderr, "run %s has no log; its status is %s\n", run.ID, run.Status)
		}
		return err
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run ends; with --json, print an object on each line")
	return command
}

func (l ledger) followLog(ctx context.Context, run store.Run) error {
	return l.FollowRun(ctx, run.ID, func(_ store.Run, lines []store.LogLine) error {
		if !l.asJSON {
			printLogLines(os.Stdout, lines)
			return nil
		}
		for _, line := range lines {
			if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
				return err
			}
		}
		return nil
	})
}

func printLogLines(w io.Writer, lines []store.LogLine) {
	for _, stored := range lines {
		line := logline.Line{Message: stored.Message}
		for _, key := range slices.Sorted(maps.Keys(stored.Attributes)) {
			line.Attributes = append(line.Attributes, logline.Attribute{Key: key, Value: stored.Attributes[key]})
		}
		fmt.Fprintf(w, "%s %-5s %s\n", stored.Time.Format(time.RFC3339), stored.Level, line)
	}
}
