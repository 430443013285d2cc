package pluginhost

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"

	"github.com/gofrs/flock"
)

const (
	folderPattern = "weft-sockets-*"
	lockName      = "lock"
	// A socket's whole path must fit in about a hundred bytes.
	longestTempDir = 55
)

// socketFolder is the private folder that holds one process's sockets, so that no other user can connect to them.
// It is locked while in use, which tells it from one that a killed weft left behind.
type socketFolder struct {
	path  string
	lock  *flock.Flock
	count atomic.Int32
}

func socketRoot() string {
	if len(os.TempDir()) > longestTempDir && runtime.GOOS != "windows" {
		return "/tmp"
	}
	return os.TempDir()
}

func newSocketFolder() (*socketFolder, error) {
	for {
		path, err := os.MkdirTemp(socketRoot(), folderPattern)
		if err != nil {
			return nil, cannotMakeSockets(err)
		}
		folder := &socketFolder{path: path, lock: flock.New(filepath.Join(path, lockName))}
		if err = folder.lock.Lock(); err == nil {
			_, err = os.Stat(folder.lock.Path())
		}
		if err == nil {
			return folder, nil
		}
		// Until it is locked, a sweep may take it for one that was left behind.
		folder.remove()
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, cannotMakeSockets(err)
		}
	}
}

func cannotMakeSockets(err error) error {
	return fmt.Errorf("cannot make a folder for the plugin's sockets (set TMPDIR to a writable folder): %w", err)
}

func (f *socketFolder) listen() (net.Listener, error) {
	return net.Listen("unix", filepath.Join(f.path, "table"+strconv.Itoa(int(f.count.Add(1)))))
}

// remove leaves what it cannot remove to a later sweep.
func (f *socketFolder) remove() {
	_ = f.lock.Close()
	_ = os.RemoveAll(f.path)
}

// Sweep removes the socket folders that killed weft processes left behind.
func Sweep() {
	paths, _ := filepath.Glob(filepath.Join(socketRoot(), folderPattern))
	for _, path := range paths {
		// An empty folder has no lock yet.
		if stat, err := os.Lstat(path); err != nil || !stat.IsDir() || os.Remove(path) == nil {
			continue
		}
		folder := &socketFolder{path: path, lock: flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDONLY))}
		if free, err := folder.lock.TryLock(); err == nil && free {
			_ = os.RemoveAll(path) // while it is locked, so that a weft that has just made it finds out
			folder.remove()        // Windows removes no open file
		}
	}
}
