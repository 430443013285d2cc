package pluginhost

import (
	"os"
	"sync"
	"sync/atomic"
	"testing"
)

func ownSocketRoot(t *testing.T) {
	root, err := os.MkdirTemp("", "") // shorter than t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	t.Setenv("TMPDIR", root)
}

func TestSweepRemovesOnlyWhatAKilledWeftLeft(t *testing.T) {
	ownSocketRoot(t)
	folder := func(killed bool) string {
		f, err := newSocketFolder()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(f.remove)
		if killed {
			f.lock.Close()
		}
		return f.path
	}
	neverLocked, err := os.MkdirTemp(socketRoot(), folderPattern)
	if err != nil {
		t.Fatal(err)
	}
	survives := map[string]bool{folder(true): false, folder(false): true, neverLocked: false}
	Sweep()
	for path, want := range survives {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAFolderThatIsMadeDuringSweepsCanBeUsed(t *testing.T) {
	ownSocketRoot(t)
	var done atomic.Bool
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	defer done.Store(true)
	sweeper.Go(func() {
		for !done.Load() {
			Sweep()
		}
	})
	for range 300 {
		f, err := newSocketFolder()
		if err != nil {
			t.Fatal(err)
		}
		listener, err := f.listen()
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
		f.remove()
	}
}
