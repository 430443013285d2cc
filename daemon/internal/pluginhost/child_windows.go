package pluginhost

import (
	"os"
	"syscall"
)

func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup fails only where the process is gone already.
func killGroup(leader *os.Process) { _ = leader.Kill() }
