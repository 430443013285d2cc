package stage

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// linkBeside gives file a hidden name beside target, and keeps it locked until it is closed. A target's hidden name is
// always the same, so its next commit removes the file of a process that was killed before it could rename it.
func linkBeside(file *os.File, target string) (name string, _ error) {
	name = usualHiddenName(target)
	removeAbandoned(name)
	if !tryLock(file) || link(file, name) != nil {
		name = hiddenName(filepath.Dir(target))
		return name, link(file, name)
	}
	return name, nil
}

func usualHiddenName(target string) string {
	digest := sha256.Sum256([]byte(filepath.Base(target)))
	return filepath.Join(filepath.Dir(target), fmt.Sprintf(".weft-%x.tmp", digest[:12]))
}

func tryLock(file *os.File) bool { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

func removeAbandoned(name string) {
	file, err := os.OpenFile(name, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer file.Close()
	if !tryLock(file) {
		return
	}
	// Its owner may have renamed it meanwhile, and another taken the name.
	locked, _ := file.Stat()
	if named, err := os.Lstat(name); err == nil && os.SameFile(locked, named) {
		_ = os.Remove(name)
	}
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
