//go:build !linux

package scratch

import "os"

func createUnnamed() *os.File { return nil }

// Discard gives back the disk and cache behind the file's first bytes, where the system can.
func (*File) Discard(int64) {}
