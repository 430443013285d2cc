package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/workflow"
)

func checkCommand() *cobra.Command {
	var flags workflowFlags
	command := &cobra.Command{
		Use:   "check PATH…",
		Short: "Find the mistakes in workflow files, or folders of them, and run nothing",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, paths []string) error {
			options, err := flags.options(command, newLog(time.TimeOnly))
			if err != nil {
				return err
			}
			files, err := workflowFiles(paths)
			if err != nil {
				return exit{exitInvalid, err}
			}
			var invalid error
			for _, file := range files {
				if _, err := loadWorkflow(file, options); err != nil {
					invalid = err
				} else {
					fmt.Fprintln(os.Stderr, file+": valid")
				}
			}
			return invalid
		},
	}
	flags.add(command)
	return command
}

func workflowFiles(paths []string) (files []string, _ error) {
	for _, path := range paths {
		if stat, err := os.Stat(path); err != nil || !stat.IsDir() {
			files = append(files, path)
			continue
		}
		found, err := workflow.Files(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("there is no .toml file in %s", strings.Join(paths, " or "))
	}
	return files, nil
}
