package loadfile

import (
	"os"
	"time"

	"github.com/weft/weft/sdk"
)

// checkAge goes by the newest file, since a glob over a folder of daily files takes in old ones too.
func checkAge(info sdk.Info, files []*file) error {
	if info.NewerThan == 0 {
		return nil
	}
	var newest time.Time
	var shown string
	for _, f := range files {
		modified := f.modified
		if f.fetched == nil {
			stat, err := os.Stat(f.path)
			if err != nil {
				return readFailure(f.shown, err)
			}
			modified = stat.ModTime()
		}
		if shown == "" || modified.After(newest) {
			newest, shown = modified, f.shown
		}
	}
	if time.Since(newest) <= info.NewerThan {
		return nil
	}
	failure := sdk.Failf("shape", "%s was last changed at %s, which is not within the %s of expect.newerThan; a new one has not arrived",
		shown, newest.UTC().Format(time.RFC3339), info.NewerThan)
	failure.Place = sdk.At("expect", "newerThan")
	return failure
}
