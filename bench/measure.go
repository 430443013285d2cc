//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// usage is what one run of a command took.
type usage struct {
	seconds float64
	peakKiB int
}

func (u usage) String() string {
	if u.seconds == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f s, %d MiB", u.seconds, u.peakKiB>>10)
}

func measure(command []string) (used usage, _ error) {
	var output bytes.Buffer
	process := exec.Command(command[0], command[1:]...)
	process.Stdout, process.Stderr = &output, &output
	started := time.Now()
	if err := process.Start(); err != nil {
		return used, err
	}
	done := make(chan error)
	go func() { done <- process.Wait() }()
	for {
		select {
		case <-time.After(100 * time.Millisecond):
			used.peakKiB = max(used.peakKiB, treeKiB(strconv.Itoa(process.Process.Pid)))
		case err := <-done:
			used.seconds = time.Since(started).Seconds()
			if err != nil {
				return used, fmt.Errorf("%s: %w\n%s", command[0], err, &output)
			}
			return used, nil
		}
	}
}

// treeKiB adds up the proportional set size of a process and its descendants, which counts a shared page once.
// A process that has just ended counts as nothing.
func treeKiB(pid string) (size int) {
	totals, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	if _, rest, ok := strings.Cut(string(totals), "\nPss:"); ok {
		size, _ = strconv.Atoi(strings.Fields(rest)[0])
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			size += treeKiB(child)
		}
	}
	return size
}
