package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
)

func diffCommand() *cobra.Command {
	var key []string
	var limit uint32
	var asJSON bool
	var memory memoryFlag
	command := &cobra.Command{
		Use:   "diff RUN RUN NODE --key COLUMN",
		Short: "Show the rows of a node that were added, removed and changed between two audited runs",
		Args:  cobra.ExactArgs(3),
		RunE: func(command *cobra.Command, args []string) error {
			diff, err := askAbout(command, service.Local{Memory: memory.size}, service.Subject{Runs: args[:2]}, question.Diff{Node: args[2], Key: key, Limit: int(limit)})
			switch {
			case errors.Is(err, record.ErrNotRecorded):
				return exit{exitInvalid, fmt.Errorf("%w\nto compare what weft run recorded, go to the workflow's folder", err)}
			case err != nil:
				return err
			case asJSON:
				return printJSON(diff)
			}
			printDiff(diff)
			return nil
		},
	}
	memory.add(command)
	config.AddFlags(command.Flags(), "data", "audit")
	command.Flags().StringSliceVar(&key, "key", nil, "the `COLUMN` that tells rows apart; repeat it for a key in parts")
	command.Flags().Uint32Var(&limit, "limit", 50, "how many rows of each kind to show")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

// changeText leaves out the start that two long texts share, which might be all that there is room for.
func changeText(old, now *string) string {
	const context = 10
	if old != nil && now != nil {
		a, b, shared := []rune(*old), []rune(*now), 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		if max(len(a), len(b)) > widestCell && shared > 2*context {
			old, now = new("…"+string(a[shared-context:])), new("…"+string(b[shared-context:]))
		}
	}
	return cellText(old) + " → " + cellText(now)
}

func printDiff(diff explain.Diff) {
	for _, row := range diff.Rows {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i] = cell.Column + " " + map[string]string{
				"added": cellText(cell.New), "removed": cellText(cell.Old), "changed": changeText(cell.Old, cell.New),
			}[row.Kind]
		}
		sign := map[string]string{"added": "+", "removed": "-", "changed": "~"}[row.Kind]
		fmt.Println(logline.Printable(fmt.Sprintf("%s %s: %s", sign, row.Key, strings.Join(cells, ", "))))
	}
	if more := diff.Added + diff.Removed + diff.Changed - len(diff.Rows); more > 0 {
		fmt.Printf("and %d more; raise --limit to see them\n", more)
	}
	if diff.AddedColumns != nil {
		fmt.Println("new columns:", suggest.List(diff.AddedColumns))
	}
	if diff.RemovedColumns != nil {
		fmt.Println("columns that are gone:", suggest.List(diff.RemovedColumns))
	}
	fmt.Printf("%d added, %d removed, %d changed, %d the same\n", diff.Added, diff.Removed, diff.Changed, diff.Same)
	for _, problem := range diff.Problems {
		printProblem(problem)
	}
}
