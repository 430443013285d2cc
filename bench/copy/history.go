package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// timeHistory loads the rows again with one in a hundred changed, and appends the same rows to an empty table.
func timeHistory(folder, url string, psql func(string) []string) error {
	lines := bytes.SplitAfter(orders(), []byte("\n"))
	for i := 100; i < len(lines); i += 100 {
		lines[i] = bytes.Replace(lines[i], []byte("Customer"), []byte("Client"), 1)
	}
	appending, keeping := filepath.Join(folder, "load.toml"), filepath.Join(folder, "history.toml")
	history := fmt.Sprintf(workflow, url) + "mode = \"history\"\nkeys = [\"id\"]\ncreate = true\nonMissing = \"close\"\n"
	if err := os.WriteFile(keeping, []byte(history), 0o600); err != nil {
		return err
	}
	var times [2][]float64
	var failure error
	step := func(command ...string) (said []byte, seconds float64) {
		start := time.Now()
		said, err := output(command)
		failure = cmp.Or(failure, err)
		return said, time.Since(start).Seconds()
	}
	step(psql("DROP TABLE orders")...)
	step(*weft, "run", "--fresh", "--at", "2026-01-01T00:00:00Z", keeping)
	step(psql("ALTER TABLE orders RENAME TO first")...)
	if err := os.WriteFile(filepath.Join(folder, "orders.csv"), bytes.Join(lines, nil), 0o600); err != nil {
		return err
	}
	for range *repeat {
		step(psql("DROP TABLE IF EXISTS orders; CREATE TABLE orders " + columns + "; CHECKPOINT")...)
		_, seconds := step(*weft, "run", "--fresh", appending)
		times[0] = append(times[0], seconds)

		step(psql("DROP TABLE orders; CREATE TABLE orders (LIKE first INCLUDING ALL); INSERT INTO orders TABLE first")...)
		step(psql("VACUUM ANALYZE orders")...)
		step(psql("CHECKPOINT")...)
		_, seconds = step(*weft, "run", "--fresh", "--at", "2026-01-02T00:00:00Z", keeping)
		times[1] = append(times[1], seconds)
		counts, _ := step(psql("SELECT count(*), count(valid_to) FROM orders")...)
		if want := fmt.Sprintf("%d|%d\n", *rows+*rows/100, *rows/100); failure != nil || string(counts) != want {
			return cmp.Or(failure, fmt.Errorf("the history has %s versions and ends, and should have %s", counts, want))
		}
	}
	fmt.Println()
	report("append", "history", times)
	return nil
}
