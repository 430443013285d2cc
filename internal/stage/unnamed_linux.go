package stage

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that vanishes with the process unless it is linked, or nil if it cannot have one.
func createUnnamed(folder string, mode fs.FileMode) *os.File {
	file, err := os.OpenFile(folder, os.O_WRONLY|unix.O_TMPFILE, mode)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(procPath(file)); err != nil {
		file.Close()
		return nil
	}
	return file
}

func procPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

func link(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, procPath(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

// startWriteBack is only a hint. Sync reports any error of the disk.
func startWriteBack(file *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE)
	// A large result would push its own inputs out of the cache. What has reached the disk makes way for what follows.
	const large, cachedTail = 256 << 20, 32 << 20
	if behind := offset - cachedTail; behind >= large {
		_ = unix.Fadvise(int(file.Fd()), behind, size, unix.FADV_DONTNEED)
	}
}
