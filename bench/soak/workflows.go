//go:build linux

package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// targetRows is how many rows a whole target has.
const targetRows = 20

// trivial starts no plugin process.
const trivial = "[nodes.only]\ntype = \"operation\"\n"

func name(i int) string { return fmt.Sprintf("w%04d", i) }

// source gives rows that each have their number, and the run that made them.
func source() string {
	var rows strings.Builder
	for n := range targetRows {
		fmt.Fprintf(&rows, "  { n = %d, run = \"${run.id}\", at = \"${run.scheduledAt}\" },\n", n)
	}
	return fmt.Sprintf("[nodes.rows]\ntype = \"static-data\"\nrows = [\n%s]\n", &rows)
}

func (s *site) target(i int) string { return s.path("targets", name(i)+".csv") }

// writer starts two plugin processes, and replaces its target.
func (s *site) writer(i int) string {
	return source() + fmt.Sprintf("[nodes.save]\ntype = \"write-file\"\nfrom = \"rows\"\npath = %q\n", s.target(i))
}

// yearlyAt is a cron expression that is due at a time, and then not for a year.
func yearlyAt(t time.Time) string { return t.UTC().Format("5 4 15 2 1 *") }

func farOff() string { return yearlyAt(time.Now().AddDate(0, 3, 0)) }

// put replaces a workflow in one step, so that no daemon reads half of it.
func (s *site) put(i int, cron, nodes string) error {
	text := fmt.Sprintf("schedule = { cron = %q, catchUp = \"all\" }\n%s", cron, nodes)
	if err := os.WriteFile(s.path("draft"), []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(s.path("draft"), s.path("workflows", name(i)+".toml"))
}

func (s *site) putAll(count int, workflow func(i int) (cron, nodes string)) error {
	for i := range count {
		cron, nodes := workflow(i)
		if err := s.put(i, cron, nodes); err != nil {
			return err
		}
	}
	return nil
}
