//go:build linux

package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The fields of /proc/PID/stat, counted from the one after the program's name.
const (
	statParent, statUserTicks, statSystemTicks, statThreads, statResidentPages = 1, 11, 12, 17, 21

	clockTick = 10 * time.Millisecond
)

// stat gives 0 for a process that has gone.
func stat(pid, field int) int {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	if field >= len(fields) {
		return 0
	}
	n, _ := strconv.Atoi(fields[field])
	return n
}

// ProcessorTime is what a process has used so far.
func ProcessorTime(pid int) time.Duration {
	return time.Duration(stat(pid, statUserTicks)+stat(pid, statSystemTicks)) * clockTick
}

// ResidentMiB is the memory that a process holds.
func ResidentMiB(pid int) float64 {
	return float64(stat(pid, statResidentPages)*os.Getpagesize()) / (1 << 20)
}

// Descriptors counts the files that a process has open.
func Descriptors(pid int) int {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return len(entries)
}

func processes(matches func(pid int) bool) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && matches(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// Children includes those that have ended and were never waited for. The id 0 stands for no process, and has none.
func Children(parent int) []int {
	return processes(func(pid int) bool { return parent != 0 && stat(pid, statParent) == parent })
}

// Descendants returns the children, theirs, and so on.
func Descendants(parent int) (pids []int) {
	for _, child := range Children(parent) {
		pids = append(append(pids, child), Descendants(child)...)
	}
	return pids
}

// Plugins returns a daemon's plugins: the children of its workers, and those of its own that are no worker.
func Plugins(daemon int) (pids []int) {
	for _, child := range Children(daemon) {
		if IsWorker(child) {
			pids = append(pids, Children(child)...)
		} else {
			pids = append(pids, child)
		}
	}
	return pids
}

// IsWorker tells a daemon's worker process, which may idle for some seconds after its run.
func IsWorker(pid int) bool {
	arguments, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.HasSuffix(string(arguments), "\x00serve-worker\x00")
}

// WorkingIn finds a daemon's workers and plugins even once it is gone, as they keep its current folder.
func WorkingIn(folder string) []int {
	folder, _ = filepath.EvalSymlinks(folder)
	return processes(func(pid int) bool {
		current, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
		return err == nil && current == folder
	})
}

// LoadAverage is that of the last minute.
func LoadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	lastMinute, _, _ := strings.Cut(string(text), " ")
	return lastMinute
}

// Threads counts those of a process.
func Threads(pid int) int { return stat(pid, statThreads) }

// Parent is the id of a process's parent.
func Parent(pid int) int { return stat(pid, statParent) }
