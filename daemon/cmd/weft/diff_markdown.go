package main

import (
	"fmt"
	"strings"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/logline"
)

// asCode keeps a text from being read as markup, a link or a mention, in a table's cell too.
func asCode(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + strings.ReplaceAll(strings.ReplaceAll(logline.Printable(text), "\n", " "), "|", "\\|") + fence
}

func editsAsMarkdown(edits []explain.Alteration) string {
	texts := make([]string, len(edits))
	for i, edit := range edits {
		texts[i] = asCode(edit.At + ": " + edit.Text)
	}
	return strings.Join(texts, "<br>")
}

func printMarkdown(changes explain.Changes) {
	for _, diff := range changes.Tables {
		fmt.Printf("### %s\n\n", asCode(diff.Node))
		if !diff.Differs() {
			fmt.Printf("No change in %s.\n\n", lineage.RowCount(diff.Same))
			continue
		}
		fmt.Printf("%s.\n\n", countsText(diff))
		for _, problem := range diff.Problems {
			fmt.Printf("**Problem:** %s\n\n", asCode(problem))
		}
		if diff.RowEdits != nil {
			fmt.Printf("Rows came or went by %s\n\n", editsAsMarkdown(diff.RowEdits))
		}
		printColumnsAsMarkdown(diff)
		printRowsAsMarkdown(diff)
	}
}

func printColumnsAsMarkdown(diff explain.Diff) {
	if len(diff.Columns) == 0 {
		return
	}
	fmt.Print("| Column | Change | Edit |\n|---|---|---|\n")
	for _, column := range diff.Columns {
		fmt.Printf("| %s | %s | %s |\n", asCode(column.Name), strings.ReplaceAll(columnText(column), "<", "&lt;"), editsAsMarkdown(column.Edits))
	}
	fmt.Println()
}

func printRowsAsMarkdown(diff explain.Diff) {
	if len(diff.Rows) == 0 {
		return
	}
	fmt.Print("<details><summary>Rows</summary>\n\n| | Row | Cells |\n|---|---|---|\n")
	for _, row := range diff.Rows {
		fmt.Printf("| %s | %s | %s |\n", row.Kind, asCode(row.Key), asCode(cellsText(row)))
	}
	if unlisted(diff) > 0 {
		fmt.Printf("\nAnd %d more.\n", unlisted(diff))
	}
	fmt.Print("\n</details>\n\n")
}
