package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const repository = "../../.."

// TestMain puts a copy of this test's binary on PATH as weft, so plugins are real subprocesses of it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weft": main, "weft-plugin-unruly": serveUnruly})
}

// TestCommands runs testdata/*.txtar. Beside testscript's own commands, "exits N PROGRAM ARG…" asserts a status.
func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if status := exitStatus(ts.Exec(args[1], args[2:]...)); strconv.Itoa(status) != args[0] {
				ts.Fatalf("the exit status is %d", status)
			}
		},
	}})
}

func exitStatus(err error) int {
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		return exited.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
