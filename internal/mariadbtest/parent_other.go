//go:build !linux

package mariadbtest

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
