//go:build unix

package pluginhost

import (
	"os"
	"syscall"
)

// killGroup fails only where the group is gone already.
func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
