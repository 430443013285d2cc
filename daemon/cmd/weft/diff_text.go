package main

import (
	"fmt"
	"strings"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/logline"
)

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

func printLine(format string, args ...any) {
	fmt.Println(logline.Printable(fmt.Sprintf(format, args...)))
}

// printChanges leaves out the causes of cells where two versions have read the same rows, since those are the edits.
func printChanges(changes explain.Changes, namesTables, showsCauses bool) {
	for i, diff := range changes.Tables {
		if i > 0 {
			fmt.Println()
		}
		if namesTables {
			printLine("%s", diff.Node)
		}
		printDiff(diff, showsCauses)
	}
}

var changeSigns = map[string]string{"added": "+", "removed": "-", "changed": "~"}

func cellsText(row explain.Change) string {
	cells := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		cells[i] = cell.Column + " " + map[string]string{"added": cellText(cell.New), "removed": cellText(cell.Old), "changed": changeText(cell.Old, cell.New)}[row.Kind]
	}
	return strings.Join(cells, ", ")
}

func causeText(cause explain.Cause) string {
	if cause.Effect != nil {
		return *cause.Effect + ": " + cause.Text
	}
	return cause.Text
}

func columnText(column explain.ColumnChange) string {
	var facts []string
	if column.IsNew {
		facts = append(facts, "new")
	}
	if column.IsGone {
		facts = append(facts, "gone")
	}
	if column.OldType != "" {
		facts = append(facts, column.OldType+" → "+column.Type)
	}
	if column.Changed > 0 {
		facts = append(facts, "changed in "+lineage.RowCount(column.Changed))
	}
	if total := column.Total; total != nil {
		facts = append(facts, fmt.Sprintf("total %s → %s (%s)", total.Old, total.New, total.Change))
	}
	return strings.Join(facts, ", ")
}

func countsText(diff explain.Diff) string {
	return fmt.Sprintf("%d added, %d removed, %d changed, %d the same", diff.Added, diff.Removed, diff.Changed, diff.Same)
}

func unlisted(diff explain.Diff) int {
	return diff.Added + diff.Removed + diff.Changed - len(diff.Rows)
}

func printDiff(diff explain.Diff, showsCauses bool) {
	printEdits := func(edits []explain.Alteration) {
		for _, edit := range edits {
			printLine("    %s: %s", edit.At, edit.Text)
		}
	}
	for _, row := range diff.Rows {
		printLine("%s %s: %s", changeSigns[row.Kind], row.Key, cellsText(row))
		for _, cell := range row.Cells {
			for i := 0; showsCauses && i < len(cell.Causes); i++ {
				printLine("    %s: %s", cell.Column, causeText(cell.Causes[i]))
			}
		}
	}
	if unlisted(diff) > 0 {
		fmt.Printf("and %d more; raise --limit to see them\n", unlisted(diff))
	}
	for _, column := range diff.Columns {
		printLine("column %s: %s", column.Name, columnText(column))
		printEdits(column.Edits)
	}
	if diff.RowEdits != nil {
		fmt.Println("rows came or went by")
		printEdits(diff.RowEdits)
	}
	fmt.Println(countsText(diff))
	for _, problem := range diff.Problems {
		printProblem(problem)
	}
}
