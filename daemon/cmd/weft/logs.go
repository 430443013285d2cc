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
	command := onStore(&cobra.Command{
		Use:   "logs RUN",
		Short: "Print the log of a run, or of a workflow's latest run",
		Args:  cobra.ExactArgs(1),
	}, func(ctx context.Context, c client, args []string) error {
		if follow {
			return c.followLog(ctx, args[0])
		}
		run, lines, err := c.Log(ctx, args[0])
		if err == nil && c.asJSON {
			return printJSON(lines)
		}
		printLogLines(os.Stdout, lines)
		if err == nil && len(lines) == 0 {
			fmt.Fprintf(os.Stderr, "run %s has no log; its status is %s\n", run.ID, run.Status)
		}
		return err
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run ends; with --json, print an object on each line")
	return command
}

func (c client) followLog(ctx context.Context, idOrName string) error {
	return c.FollowRun(ctx, idOrName, func(_ store.Run, lines []store.LogLine) error {
		if !c.asJSON {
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
