package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/inspect/casefile"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
)

func testCommand() *cobra.Command {
	flags := workflowFlags{findsPlugins: true}
	var update bool
	var junit string
	command := &cobra.Command{
		Use:   "test [PATH…]",
		Short: "Run the tests beside workflows, with every effect off",
		Long:  "Run the tests beside workflows, with every effect off.\nA PATH is a NAME.test.toml, its workflow, or a folder to search. The default is the current folder.",
		RunE: func(command *cobra.Command, paths []string) error {
			options, err := flags.options(command, newLog(time.TimeOnly))
			if err != nil {
				return err
			}
			files, err := readTestFiles(paths)
			if err != nil {
				return exit{exitInvalid, err}
			}
			var results []casefile.Result
			failed := 0
			for _, file := range files {
				for i := 0; i < len(file.Tests) && command.Context().Err() == nil; i++ {
					result := file.Run(command.Context(), i, options, update)
					if results = append(results, result); len(result.Faults) > 0 {
						failed++
					}
					printTestResult(result)
				}
			}
			if fmt.Printf("\n%d passed, %d failed\n", len(results)-failed, failed); junit != "" {
				err = casefile.WriteJUnit(junit, results)
			}
			if failed > 0 || err != nil || command.Context().Err() != nil {
				return exit{exitFailed, err}
			}
			return nil
		},
	}
	flags.addFolders(command)
	command.Flags().BoolVar(&update, "update", false, "take the rows that each node gives as the expected ones")
	command.Flags().StringVar(&junit, "junit", "", "also write the results to this `FILE`, as JUnit XML")
	return command
}

func printTestResult(result casefile.Result) {
	verdict := "passed"
	if len(result.Faults) > 0 {
		verdict = "FAILED"
	} else if result.Updated {
		verdict = "updated"
	}
	fmt.Println(logline.Line{Message: strings.Join(append([]string{fmt.Sprintf("%-7s  %s: %s", verdict, result.File, result.Name)}, result.Faults...), "\n")})
}

func readTestFiles(paths []string) (files []*casefile.File, _ error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	add := func(path string) error {
		file, err := casefile.Read(path)
		files = append(files, file)
		return err
	}
	for _, root := range paths {
		var err error
		if stat, _ := os.Stat(root); stat == nil || !stat.IsDir() {
			err = add(strings.TrimSuffix(strings.TrimSuffix(root, workflow.TestSuffix), ".toml") + workflow.TestSuffix)
		} else {
			err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil:
					return err
				case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
					return filepath.SkipDir
				case strings.HasSuffix(path, workflow.TestSuffix) && !strings.HasPrefix(entry.Name(), "."):
					return add(path)
				}
				return nil
			})
		}
		if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no NAME%s in %s", workflow.TestSuffix, strings.Join(paths, " or "))
	}
	return files, nil
}
