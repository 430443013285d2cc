package scratch

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAFileHasNoNameForAKillToLeaveBehind(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	probe, err := unix.Open(folder, unix.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skip("this file system has no unnamed files")
	}
	unix.Close(probe)
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(events)
	if _, err := unix.InotifyAddWatch(events, folder, unix.IN_CREATE); err != nil {
		t.Fatal(err)
	}
	file, err := Create()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := unix.Read(events, make([]byte, 4096)); !errors.Is(err, unix.EAGAIN) {
		t.Errorf("a name appeared in the folder (%v)", err)
	}
}
