//go:build !linux

package worker

import "os"

func ownProgram() (string, error) { return os.Executable() }

func markAsWorker() {}

// residentBytes is known only on Linux, so elsewhere the limit only guides the collector.
func residentBytes(int) int64 { return 0 }
