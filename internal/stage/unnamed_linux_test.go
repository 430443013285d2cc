package stage

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACommitRemovesWhatAKilledOneLeftButNotWhatALiveOneHolds(t *testing.T) {
	dir := t.TempDir()
	target := filepath.Join(dir, "out")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	stage := func(text string) *File {
		f, err := Create(target)
		must(t, err)
		t.Cleanup(f.Discard)
		_, err = f.Write([]byte(text))
		must(t, err)
		return f
	}
	halfway := stage("halfway")
	if halfway.name != "" {
		t.Skip("this file system has no unnamed files")
	}
	hidden, err := linkBeside(halfway.file, target)
	must(t, err)

	must(t, stage("beside").Commit())
	if got, want := tree(t, dir), filepath.Base(hidden)+"=halfway out=beside"; got != want {
		t.Errorf("the folder holds %s, want %s", got, want)
	}
	must(t, halfway.file.Close()) // as a kill does
	must(t, stage("after").Commit())
	if got := tree(t, dir); got != "out=after" {
		t.Errorf("the folder holds %s", got)
	}
}
