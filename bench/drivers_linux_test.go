package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv/pgtest"
	"github.com/weft/weft/internal/testenv/sshtest"
)

// TestDrivers runs a small slice of each, so that they keep up with weft's commands, API and store. It judges no time.
func TestDrivers(t *testing.T) {
	programs := t.TempDir()
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "../daemon/cmd/weft", ".", "./copy", "./faults", "./soak").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	// drive returns what a driver printed, once that has all the patterns.
	drive := func(t *testing.T, line string, patterns ...string) (string, error) {
		t.Helper()
		args := strings.Fields(line)
		command := exec.CommandContext(t.Context(), filepath.Join(programs, args[0]), args[1:]...)
		command.Dir = programs
		output, err := command.CombinedOutput()
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)" + pattern).Match(output) {
				t.Fatalf("%s printed no %s (%v):\n%s", line, pattern, err, output)
			}
		}
		return string(output), err
	}

	t.Run("bench", func(t *testing.T) {
		t.Parallel()
		if output, err := drive(t, "bench -rows 1000 -repeat 1 -alone -folder .", `^\| join \| \d`, `^\| large-join \| \d`); err != nil {
			t.Fatal(err, output)
		}
		if last, err := os.ReadFile(filepath.Join(programs, "1000", "by-weft.csv")); bytes.Count(last, []byte("\n")) != 1001 {
			t.Errorf("the last job wrote %d bytes, %v", len(last), err)
		}
	})
	t.Run("limits", func(t *testing.T) {
		t.Parallel()
		if output, err := drive(t, "bench -limits -rows 2000 -folder .", `^\| 150 loads.* \| \d`, `^\| One group.* \| \d`); err != nil {
			t.Error(err, output)
		}
	})
	t.Run("explain", func(t *testing.T) {
		t.Parallel()
		if output, err := drive(t, "bench -explain -rows 3000 -repeat 1 -folder .", `^\| Which total.* \| \d`); err != nil {
			t.Error(err, output)
		}
	})
	t.Run("copy", func(t *testing.T) {
		t.Parallel()
		pgtest.Require(t)
		if output, err := drive(t, "copy -rows 100 -repeat 1", `^\| Median \| \d`); err != nil {
			t.Error(err, output)
		}
	})
	t.Run("faults", func(t *testing.T) {
		t.Parallel()
		pgtest.Require(t)
		sshtest.Require(t)
		// Each site has every kind that it can have once: one has a daemon, and the other weft run.
		const line = "faults -count 11 -sites 2 -only daemon,worker,command,plugin,sftp,database,rewrite"
		if output, err := drive(t, line, `^by weft run +5 `, `^all +11( +\d+){4} +0 `); err != nil {
			t.Error(err, output)
		}
	})
	t.Run("soak", func(t *testing.T) {
		t.Parallel()
		// Each exits with 1 on a breach, which for such a slice may only be one of time.
		faults, _ := drive(t, "soak faults -store sqlite -duration 2s", `^runs: [1-9]\d+, map\[succeeded:\d+\]`, ` 0 not whole`, `^left over: 0 jobs, 0 staged files, 0 plugin`)
		idle, _ := drive(t, "soak load -store sqlite -only idle -duration 1s", `^idle on sqlite with 1000 workflows`)
		for line := range strings.Lines(faults + idle) {
			if _, folder, kept := strings.Cut(line, "logs are kept in "); kept {
				_ = os.RemoveAll(strings.TrimSpace(folder))
			} else if strings.HasPrefix(line, "BREACH") && !strings.Contains(line, "give it longer") && !strings.Contains(line, "an idle daemon must stay") {
				t.Error(line)
			}
		}
	})
}
