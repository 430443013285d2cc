package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/internal/logline"
)

// newLog writes to standard error, with the time in the given layout.
func newLog(timeLayout string) *slog.Logger { return newLogTo(os.Stderr, timeLayout) }

func newLogTo(w io.Writer, timeLayout string) *slog.Logger {
	var writing sync.Mutex
	return logline.NewLogger(func(line logline.Line) {
		writing.Lock()
		defer writing.Unlock()
		fmt.Fprintf(w, "%s %-5s %s\n", line.Time.Format(timeLayout), line.Level, line)
	})
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return exit{exitFailed, err}
	}
	return nil
}

// printColumns lines cells up. Each letter of alignments is l or r, for the column in that position.
func printColumns(w io.Writer, alignments string, rows [][]string) {
	widths := make([]int, len(alignments))
	for _, row := range rows {
		for i := range row {
			row[i] = logline.Printable(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if alignments[i] == 'r' {
				fmt.Fprintf(&line, "%*s  ", widths[i], cell)
			} else {
				fmt.Fprintf(&line, "%-*s  ", widths[i], cell)
			}
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
}

func shortDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.2fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
