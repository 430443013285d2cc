package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker; see .goreleaser.yaml.
var release string

// version falls back on the module's version, which Go takes from go install's argument or from git.
func version() string {
	var module string
	if build, ok := debug.ReadBuildInfo(); ok {
		module = build.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", cmp.Or(release, module, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print weft's version, and what it was built with and for",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { fmt.Println("weft version", version()) },
	}
}
