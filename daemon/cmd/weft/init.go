package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/authoring/starter"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a config, a workflow, its test and its data, to start from",
		Long:  "Write a config, a workflow, its test and its data, to start from.\nThe default is the current folder. If one of the files is there already, none is written.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			folder := "."
			if len(args) > 0 {
				folder = filepath.Clean(args[0])
			}
			paths, err := starter.Write(folder)
			if err != nil {
				return exit{exitInvalid, err}
			}
			for _, path := range paths {
				fmt.Println("wrote", path)
			}
			fmt.Println("\nNext:")
			if folder != "." {
				fmt.Println("  cd", shellWord(folder))
			}
			for _, step := range [][2]string{
				{"weft run " + starter.Workflow, "run it once"},
				{"weft test", "run its tests"},
				{"weft serve", "run it on its schedule, and print a link to the canvas"},
			} {
				fmt.Printf("  %-31s# %s\n", step[0], step[1])
			}
			return nil
		},
	}
}

// shellWord quotes a path, if it needs that to be pasted into a shell.
func shellWord(path string) string {
	switch {
	case regexp.MustCompile(`^[\w./-]+$`).MatchString(filepath.ToSlash(path)):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
