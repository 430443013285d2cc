package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const repository = "../../.."

// TestMain puts a copy of this test's binary on PATH as weft, so plugins are real subprocesses of it.
func TestMain(m *testing.M) {
	// A test that loads a workflow in its own process starts this binary as a plugin, under the test's name.
	if len(os.Args) == 3 && os.Args[1] == pluginArgument {
		servePlugin(os.Args[2])
		return
	}
	testscript.Main(privateCache{m}, map[string]func(){"weft": main, "weft-plugin-unruly": serveUnruly, "weft-plugin-garbled": serveGarbled})
}

// privateCache keeps the specs of one build's test plugins from the next, and from the user's cache.
type privateCache struct{ *testing.M }

func (p privateCache) Run() int {
	folder := must(os.MkdirTemp("", "weft-cache-"))
	defer os.RemoveAll(folder)
	for name, value := range map[string]string{
		"GOCACHE": strings.TrimSpace(string(must(exec.Command("go", "env", "GOCACHE").Output()))), "XDG_CACHE_HOME": folder,
		"WEFT_CHECKOUT": must(filepath.Abs(repository)),
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	return p.M.Run()
}

// TestCommands runs testdata/*.txtar. Beside testscript's own commands, "exits N PROGRAM ARG…" asserts a status.
func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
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
