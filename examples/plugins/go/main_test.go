package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

func TestASecondRunGivesOnlyTheNewLines(t *testing.T) {
	c := sdktest.Case{Settings: `{"path": "day.txt", "onlyNew": true, "columns": [{"name": "ref", "width": 2}]}`, Info: sdk.Info{Dir: t.TempDir()}}
	for _, step := range []struct{ file, want string }{{"P1\n", `"P1"`}, {"P1\nP2\n", `"P2"`}} {
		if err := os.WriteFile(filepath.Join(c.Info.Dir, "day.txt"), []byte(step.file), 0o600); err != nil {
			t.Fatal(err)
		}
		result, err := sdktest.Run(t.Context(), fixedWidthType, c)
		if got := sdktest.Format(result.Out()); err != nil || got != sdktest.Format(sdktest.Table("ref:text", step.want)) {
			t.Fatal(got, err)
		}
		c.Info.State = result.State
	}
}

func TestAWrongDigitIsFound(t *testing.T) {
	for account, want := range map[string]bool{"GB82WEST12345698765432": true, "GB82WEST12345698765433": false, "GB82": false} {
		if isIBAN(account) != want {
			t.Error(account)
		}
	}
}
