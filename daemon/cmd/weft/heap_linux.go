package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages spares the first stretch of the heap most of its page faults, which are up to a tenth of a run.
// The advice stays with the addresses once the collector has taken the untouched slice back.
func preferHugePages() {
	_ = unix.Madvise(make([]byte, 256<<20), unix.MADV_HUGEPAGE) // a kernel without them works as before
	runtime.GC()
}
