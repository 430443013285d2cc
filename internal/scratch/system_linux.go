package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed returns nil on a file system that has no such files.
func createUnnamed() *os.File {
	file, _ := os.OpenFile(os.TempDir(), os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600)
	return file
}

// Discard gives back the disk and cache behind the file's first bytes, where the system can.
func (f *File) Discard(bytes int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, bytes)
}
