package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/explain"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

func diffCommand() *cobra.Command {
	var key []string
	var limit uint32
	var asJSON bool
	command := &cobra.Command{
		Use:   "diff RUN RUN NODE --key COLUMN",
		Short: "Show the rows of a node that were added, removed and changed between two audited runs",
		Args:  cobra.ExactArgs(3),
		RunE: func(command *cobra.Command, args []string) error {
			if len(key) == 0 {
				return errors.New("--key must name the columns that tell rows apart")
			}
			var tables [2]*table.Batch
			for i, id := range args[:2] {
				run, _, err := openRecorded(command, id, localAudit)
				if err == nil {
					tables[i], err = run.Table(args[2])
				}
				if err != nil {
					return answered(err)
				}
			}
			diff, err := explain.Compare(tables[0], tables[1], key, int(limit))
			if err != nil {
				return answered(err)
			} else if asJSON {
				return printJSON(diff)
			}
			printDiff(diff)
			return nil
		},
	}
	config.AddFlags(command.Flags(), "data", "audit")
	command.Flags().StringSliceVar(&key, "key", nil, "the `COLUMN` that tells rows apart; repeat it for a key in parts")
	command.Flags().Uint32Var(&limit, "limit", 50, "how many rows of each kind to show")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func printDiff(diff explain.Diff) {
	for _, row := range diff.Rows {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i] = cell.Column + " " + map[string]string{
				"added": cellText(cell.New), "removed": cellText(cell.Old), "changed": cellText(cell.Old) + " → " + cellText(cell.New),
			}[row.Kind]
		}
		sign := map[string]string{"added": "+", "removed": "-", "changed": "~"}[row.Kind]
		fmt.Println(logline.Printable(fmt.Sprintf("%s %s: %s", sign, row.Key, strings.Join(cells, ", "))))
	}
	if diff.AddedColumns != nil {
		fmt.Println("new columns:", suggest.List(diff.AddedColumns))
	}
	if diff.RemovedColumns != nil {
		fmt.Println("columns that are gone:", suggest.List(diff.RemovedColumns))
	}
	fmt.Printf("%d added, %d removed, %d changed, %d the same\n", diff.Added, diff.Removed, diff.Changed, diff.Same)
}
