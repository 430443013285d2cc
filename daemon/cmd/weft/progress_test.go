package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/workflow"
)

func TestProgressAppearsOnlyInALongRunAndLosesNoLogLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		display := newProgressDisplay(&terminal, &workflow.Workflow{})
		display.show([]engine.Progress{{Node: "early", Status: engine.Running}})
		fmt.Fprintln(display, "first")
		time.Sleep(2 * time.Second)
		display.show([]engine.Progress{{Node: "ended", Status: engine.Succeeded}, {Node: "orders", Status: engine.Running, RowsOut: 5000, Share: new(0.25)}})
		fmt.Fprintln(display, "second")
		time.Sleep(time.Second)
		display.show(nil)
		time.Sleep(time.Second)
		fmt.Fprintln(display, "last")
		display.close()
		if got := terminal.String(); !regexp.MustCompile(`(?s)^first\n.*second\n.*orders +0 rows in +5000 out +2500 rows/s +25%.*last\n`).MatchString(got) {
			t.Fatalf("%q", got)
		}
	})
}
