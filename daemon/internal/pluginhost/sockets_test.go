package pluginhost

import (
	"os"
	"testing"
	"time"
)

func TestSweepRemovesOnlyWhatAKilledWeftLeft(t *testing.T) {
	folder := func(age time.Duration, killed bool) string {
		f, err := newSocketFolder()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(f.remove)
		if killed {
			f.lock.Close()
		}
		if err := os.Chtimes(f.path, time.Time{}, time.Now().Add(-age)); err != nil {
			t.Fatal(err)
		}
		return f.path
	}
	survives := map[string]bool{folder(time.Hour, true): false, folder(time.Hour, false): true, folder(0, true): true}
	Sweep()
	for path, want := range survives {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}
