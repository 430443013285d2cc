package scratch

import "golang.org/x/sys/unix"

// Discard gives back the disk and cache behind the file's first bytes, where the system can.
func (f *File) Discard(bytes int64) {
	_ = unix.Fallocate(int(f.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, bytes)
}
