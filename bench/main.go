//go:build linux

// Command bench times weft beside DuckDB, Polars and Miller on jobs that read and write files, and checks weft's answers.
// docs/figures.md explains it. It needs Linux, for its measure of memory.
package main

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed jobs/*.toml
var workflows embed.FS

var (
	weft    = flag.String("weft", "./weft", "the weft binary")
	rows    = flag.Int("rows", 2_000_000, "the rows of the largest input")
	repeat  = flag.Int("repeat", 3, "how often to run each; the best run counts")
	memory  = flag.String("memory", "512MiB", "weft's --memory")
	alone   = flag.Bool("alone", false, "leave the peers out")
	limits  = flag.Bool("limits", false, "measure workflows of extreme shapes, in place of the jobs")
	explain = flag.Bool("explain", false, "measure a recording and questions about it, in place of the jobs")
	root    = flag.String("folder", filepath.Join(os.TempDir(), "weft-benchmark"), "where the inputs are made, once")
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	binary, err := filepath.Abs(*weft)
	if err != nil {
		return err
	}
	folder := filepath.Join(*root, fmt.Sprint(*rows))
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if err := os.Chdir(folder); err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.name == name }) {
			return fmt.Errorf("there is no job %q", name)
		}
	}
	if *limits {
		return measureLimits(binary)
	}
	if *explain {
		return measureExplaining(binary)
	}
	fmt.Println("| Job | weft | DuckDB | Polars | Miller | weft ÷ fastest peer |\n|---|---|---|---|---|---|")
	for _, j := range jobs {
		if len(names) == 0 || slices.Contains(names, j.name) {
			if err := compare(j, binary); err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
		}
	}
	return nil
}

func compare(j job, binary string) error {
	text, err := workflows.ReadFile("jobs/" + j.name + ".toml")
	if err = errors.Join(err, os.WriteFile(j.name+".toml", text, 0o644), generate(j.inputs, *rows)); err != nil {
		return err
	}
	outputs := j.outputs()
	commands := make([][]string, len(outputs))
	commands[0] = []string{binary, "run", j.name + ".toml", "--memory", *memory}
	if !*alone {
		copy(commands[1:], j.peerCommands())
	}
	best := make([]usage, len(commands))
	// Taking turns spreads the machine's moods evenly.
	for range *repeat {
		for i, command := range commands {
			if command == nil {
				continue
			}
			_ = os.Remove(outputs[i]) // so that none is timed deleting its last result
			used, err := measure(command)
			if err != nil {
				return err
			}
			if best[i].seconds == 0 || used.seconds < best[i].seconds {
				best[i] = used
			}
		}
	}
	if err := j.verify(); err != nil {
		return err
	}
	cells, fastest := []string{j.name}, math.Inf(1)
	for i, used := range best {
		cells = append(cells, used.String())
		if i > 0 && used.seconds > 0 {
			fastest = min(fastest, used.seconds)
		}
	}
	ratio := ""
	if !math.IsInf(fastest, 1) {
		ratio = fmt.Sprintf("%.2f", best[0].seconds/fastest)
	}
	fmt.Println("| " + strings.Join(append(cells, ratio), " | ") + " |")
	return nil
}

// verify holds weft's rows to DuckDB's, in any order.
func (j job) verify() error {
	if _, err := exec.LookPath("duckdb"); err != nil {
		fmt.Fprintln(os.Stderr, "bench: duckdb is not on PATH, so the answer to", j.name, "is unchecked")
		return nil //nolint:nilerr // the timing is still of use
	}
	output, err := exec.Command("duckdb", "-csv", "-noheader", "-c", `
		CREATE VIEW theirs AS `+j.sql+`;
		CREATE TABLE ours AS FROM theirs LIMIT 0;
		COPY ours FROM '`+j.outputs()[0]+`'`+map[string]string{"": " (HEADER)"}[j.format]+`;
		SELECT (SELECT count(*) FROM (FROM ours EXCEPT ALL FROM theirs)) + abs((SELECT count(*) FROM ours) - (SELECT count(*) FROM theirs))`).CombinedOutput()
	if wrong := strings.TrimSpace(string(output)); err != nil || wrong != "0" {
		return errors.Join(fmt.Errorf("rows that differ from DuckDB's: %s", wrong), err)
	}
	return nil
}
