//go:build !linux

package pgtest

import "syscall"

func giveToServer(string) error      { return nil }
func asServer() *syscall.SysProcAttr { return nil }
