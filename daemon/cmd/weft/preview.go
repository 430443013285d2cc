package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

const widestCell = 40

func previewCommand() *cobra.Command {
	var flags questionFlags
	var offset, limit uint32
	command := &cobra.Command{
		Use:   "preview FILE NODE",
		Short: "Show a node's rows and a profile of its columns, with every effect off",
		Args:  cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			p, err := ask(command, &flags, args[0], question.Preview{Node: args[1], Offset: int(offset), Limit: int(limit)})
			if err != nil {
				return err
			} else if flags.asJSON {
				return printJSON(p)
			}
			printRows(p)
			printProfiles(p)
			if p.Join != nil {
				printMatching(p.Join)
			}
			if len(p.Sheets) > 1 {
				fmt.Println()
				printLine("Its tables are %s. Name one as NODE.TABLE; the first is shown otherwise.", suggest.List(p.Sheets))
			}
			for _, raised := range p.Raised {
				fmt.Println()
				printLine("%s raised %s", raised.Node, raised.Counts())
				for _, sample := range raised.First {
					printLine("  %s: %s", sample.Level, strings.TrimSuffix(sample.Message+" ("+sample.Cells+")", " ()"))
				}
			}
			printProblem(p.Problem)
			return nil
		},
	}
	flags.add(command)
	command.Flags().Uint32Var(&limit, "limit", 20, "how many rows to show")
	command.Flags().Uint32Var(&offset, "offset", 0, "how many to pass over first")
	return command
}

// cellText quotes a text that could be mistaken for null or for another.
func cellText(cell *string) string {
	if cell == nil {
		return "null"
	}
	text := *cell
	if runes := []rune(text); len(runes) > widestCell {
		text = string(runes[:widestCell-1]) + "…"
	}
	if text == "" || text == "null" || strings.TrimSpace(text) != text || strings.ContainsAny(text, "\t\r\n") {
		return strconv.Quote(text)
	}
	return text
}

func styleText(s *table.Style) string {
	var parts []string
	for _, part := range []struct {
		text string
		set  bool
	}{
		{s.Color, s.Color != ""}, {"on " + s.Background, s.Background != ""}, {"bold", s.Bold}, {"italic", s.Italic},
		{s.NumberFormat, s.NumberFormat != ""}, {"note " + strconv.Quote(s.Note), s.Note != ""},
	} {
		if part.set {
			parts = append(parts, part.text)
		}
	}
	return strings.Join(parts, " ")
}

func printRows(p explain.Preview) {
	names, types, alignments := []string{""}, []string{""}, "r"
	for _, column := range p.Columns {
		typ, _ := table.ParseType(column.Type) // it was written from one
		names, types, alignments = append(names, column.Name), append(types, column.Type), alignments+map[bool]string{true: "r", false: "l"}[typ.IsNumber()]
	}
	lines := [][]string{names, types}
	for _, row := range p.Rows {
		line, notes := []string{strconv.Itoa(row.Number)}, row.Exceptions
		for i, cell := range row.Cells {
			line = append(line, cellText(cell))
			if row.Styles[p.Columns[i].Name] != nil {
				notes = append(notes, p.Columns[i].Name+" is "+styleText(row.Styles[p.Columns[i].Name]))
			}
		}
		lines = append(lines, append(line, strings.Join(notes, "; ")))
	}
	printColumns(os.Stdout, alignments+"l", lines)
	fmt.Printf("\n%d of %d rows\n\n", len(p.Rows), p.RowCount)
}

func printProfiles(p explain.Preview) {
	lines := [][]string{{"COLUMN", "TYPE", "NULLS", "DISTINCT", "MIN", "MAX"}}
	for _, c := range p.Columns {
		lines = append(lines, []string{c.Name, c.Type, strconv.Itoa(c.Nulls), strconv.Itoa(c.Distinct), cellText(cmp.Or(c.Min, new("-"))), cellText(cmp.Or(c.Max, new("-")))})
	}
	printColumns(os.Stdout, "llrrll", lines)
}

func printMatching(m *explain.Matching) {
	fmt.Println()
	say := func(format string, args ...any) { fmt.Println(logline.Printable(fmt.Sprintf(format, args...))) }
	for i, side := range []explain.Side{m.Left, m.Right} {
		// Rounding down keeps one miss in a million from showing as 100%.
		say("%s (%s): %d of %d rows match, %.1f%%", []string{"left", "right"}[i], side.Node, side.Matched, side.Rows, float64(1000*side.Matched/max(side.Rows, 1))/10)
		if side.Unmatched != nil {
			say("  no match for %s", strings.Join(side.Unmatched, "; "))
		}
		if side.RepeatedKeys > 0 {
			say("  repeated keys: %d, such as %s", side.RepeatedKeys, strings.Join(side.Repeated, "; "))
		}
	}
	for _, advice := range m.Advice {
		say("%s on both sides of %s would make %d left rows match", advice.Function, advice.Key, advice.Matched)
	}
}
