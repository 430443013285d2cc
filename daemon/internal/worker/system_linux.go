package worker

import (
	"fmt"
	"os"
	"syscall"
)

// ownProgram stays this very build when its file is replaced for an upgrade.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// A group of its own keeps Ctrl-C from a run that is to drain.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// markAsWorker names this process for top, and has the OOM killer take it before the daemon. It works without either.
func markAsWorker() {
	_ = os.WriteFile("/proc/self/comm", []byte("weft-worker"), 0)
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("500"), 0)
}

// residentBytes leaves out the pages of files, such as the program's, which the system can drop.
func residentBytes(pid int) int64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)) // a process that is gone has none
	var size, resident, shared int64
	_, _ = fmt.Sscan(string(text), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}
