package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

func planCommand() *cobra.Command {
	flags := workflowFlags{findsPlugins: true}
	var asJSON bool
	command := &cobra.Command{
		Use:   "plan FILE",
		Short: "Print what a workflow will run, with each node's columns, and run nothing",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options, err := flags.options(command, newLog(time.TimeOnly))
			if err != nil {
				return err
			}
			w, described, err := flags.describe(command.Context(), args[0], options)
			if err != nil {
				return err
			}
			nodes := plan.New(w, plan.Options{Recorded: w.Audit}).Summary(described)
			if asJSON {
				return printJSON(nodes)
			}
			for _, node := range nodes {
				printPlanned(node)
			}
			return nil
		},
	}
	flags.add(command)
	flags.addFresh(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printPlanned(node plan.NodeSummary) {
	line := func(format string, args ...any) { fmt.Println(logline.Printable(fmt.Sprintf(format, args...))) }
	list := func(label string, items []string) {
		if len(items) > 0 {
			line("    %s: %s", label, strings.Join(items, ", "))
		}
	}
	if len(node.From) > 0 {
		line("%s, from %s", node.ID, strings.Join(node.From, ", "))
	} else {
		line("%s", node.ID)
	}
	for _, step := range node.Steps {
		line("  %s (line %d)", step.Type, step.Line)
		var read, unread []string
		for _, column := range step.Columns {
			if column.Unread {
				unread = append(unread, column.Name)
			} else {
				read = append(read, strings.TrimSpace(column.Name+" "+column.Type))
			}
		}
		if step.Columns == nil && step.Role != sdk.Sink {
			line("    columns: not known until it runs")
			list("wanted", step.Wanted)
		}
		list("columns", read)
		list("not wanted", unread)
		list("may leave out rows that fail", step.Filters)
	}
}
