package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/internal/logline"
)

func whyCommand() *cobra.Command {
	var flags questionFlags
	var q question.Why
	var lost string
	command := &cobra.Command{
		Use:   "why FILE NODE",
		Short: "Tell a cell's story back to its sources, or where a row went",
		Example: "  weft why prices.toml priced --row 3 --column price\n  weft why prices.toml priced --where 'id == 7' --column price\n" +
			"  weft why prices.toml priced --lost 'id == 7'",
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if (lost == "") == (q.Column == "") {
				return errors.New("give --column with --row or --where, or else --lost alone")
			}
			q.Node = args[1]
			if lost != "" {
				fates, err := ask(command, &flags, args[0], question.Lost{Node: q.Node, Where: lost})
				if err != nil {
					return err
				}
				return printFates(fates, q.Node, flags.asJSON)
			}
			story, err := ask(command, &flags, args[0], q)
			if err != nil {
				return err
			} else if flags.asJSON {
				return printJSON(story)
			}
			printStory(story)
			printProblem(story.Problem)
			return nil
		},
	}
	flags.add(command)
	command.Flags().IntVar(&q.Row, "row", 0, "the cell's row, from 1")
	command.Flags().StringVar(&q.Where, "where", "", "the cell's row, as the first of which this `TEST` is true")
	command.Flags().StringVar(&q.Column, "column", "", "the cell's column")
	command.Flags().StringVar(&q.More, "more", "", "show a `PART` that the story left out, as it names it")
	command.Flags().StringVar(&lost, "lost", "", "follow the sources' rows of which this `TEST` is true")
	command.MarkFlagsOneRequired("row", "where", "lost")
	command.MarkFlagsMutuallyExclusive("row", "where", "lost")
	return command
}

var roleLabels = map[string]string{"input": "from ", "key": "key: ", "test": "tested: ", "before": "before: ", "row": "its row: ", "share": "share: "}

func printStory(s *explain.Story) { printCause(s, &explain.Story{}, "", "") }

// printCause repeats a value only where it differs from the one above.
func printCause(s, above *explain.Story, branch, indent string) {
	line := s.Text
	if s.Value != nil && (s.Role != "value" || s.Column != above.Column || string(s.Value) != string(above.Value)) {
		line = fmt.Sprintf("%s = %s, %s", s.Column, s.Value, line)
	}
	if s.Old != nil {
		line += fmt.Sprintf(", in place of %s", s.Old)
	}
	if s.More != "" {
		line += "; see --more " + s.More
	}
	if s.At != "" {
		line += "  (" + s.At + ")"
	}
	fmt.Println(logline.Printable(branch + roleLabels[s.Role] + line))
	if s.Style != nil {
		style, _ := json.Marshal(s.Style) // texts and bools always encode
		fmt.Println(logline.Printable(fmt.Sprintf("%s│  style %s", indent, style)))
	}
	for _, exception := range s.Exceptions {
		fmt.Println(logline.Printable(indent + "│  " + exception))
	}
	for i, cause := range s.Causes {
		if i < len(s.Causes)-1 {
			printCause(cause, s, indent+"├─ ", indent+"│  ")
		} else {
			printCause(cause, s, indent+"└─ ", indent+"   ")
		}
	}
}

func printFates(fates explain.Fates, node string, asJSON bool) error {
	if asJSON {
		return printJSON(fates)
	}
	for _, fate := range fates.Rows {
		story := &explain.Story{Text: fate.Origin.String()}
		for _, drop := range fate.Drops {
			story.Causes = append(story.Causes, &explain.Story{Text: drop.Text, At: drop.At})
		}
		if shown := fate.Rows[:min(len(fate.Rows), 10)]; len(shown) > 0 {
			text := fmt.Sprintf("reaches %s, in row %s", node, strings.ReplaceAll(strings.Trim(fmt.Sprint(shown), "[]"), " ", ", "))
			if more := len(fate.Rows) - len(shown); more > 0 {
				text += fmt.Sprintf(" and %d more", more)
			}
			story.Causes = append(story.Causes, &explain.Story{Text: text})
		}
		printStory(story)
	}
	if more := fates.Matched - len(fates.Rows); more > 0 {
		fmt.Printf("and %d more rows match\n", more)
	}
	printProblem(fates.Problem)
	return nil
}
