package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
)

func lineageCommand() *cobra.Command {
	var flags questionFlags
	var format string
	formats := []string{"text", "json", "mermaid", "openlineage"}
	command := &cobra.Command{
		Use:   "lineage FILE",
		Short: "Show which columns of the sources feed each column of the outputs",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if flags.asJSON {
				format = "json"
			} else if !slices.Contains(formats, format) {
				return fmt.Errorf("there is no format %q; %s", format, suggest.Hint(format, "the formats", formats))
			}
			answer, err := ask(command, &flags, args[0], question.Lineage{})
			if err != nil {
				return err
			}
			outputs := answer.Lineage
			switch format {
			case "json":
				err = printJSON(outputs)
			case "mermaid":
				fmt.Print(explain.Mermaid(outputs))
			case "openlineage":
				err = printJSON(explain.OpenLineage(workflow.Name(args[0]), outputs, answer.Targets))
			default:
				printLineage(outputs)
			}
			for _, output := range outputs {
				if output.Problem != "" {
					fmt.Fprintf(os.Stderr, "weft: the lineage of %q is not known: %s\n", output.Node, output.Problem)
				}
			}
			if err == nil && answer.Failed {
				return exit{status: exitFailed}
			}
			return err
		},
	}
	flags.add(command)
	command.Flags().StringVar(&format, "format", "text", "one of "+strings.Join(formats, ", "))
	return command
}

func printLineage(outputs []explain.Lineage) {
	for _, output := range outputs {
		var lines [][]string
		for _, column := range output.Columns {
			feeds := make([]string, len(column.Feeds))
			for i, feed := range column.Feeds {
				feeds[i] = feed.Node + "." + feed.Column
				if feed.Hidden {
					feeds[i] = "made in " + feed.Node + ", which does not say from what"
				}
			}
			lines = append(lines, []string{"", column.Name, "←", cmp.Or(strings.Join(feeds, ", "), "no column")})
		}
		if output.Problem == "" {
			fmt.Println(logline.Printable(output.Node))
			printColumns(os.Stdout, "llll", lines)
		}
	}
}
