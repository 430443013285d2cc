package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
)

func checkCommand() *cobra.Command {
	flags := workflowFlags{findsPlugins: true}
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
				if _, _, err := flags.describe(command.Context(), file, options); err != nil {
					invalid = err
				} else {
					fmt.Fprintln(os.Stderr, file+": valid")
				}
			}
			return invalid
		},
	}
	flags.add(command)
	flags.addFresh(command)
	return command
}

// describe loads a workflow without its secrets, and prints what is wrong with its columns or could not be checked.
func (f *workflowFlags) describe(ctx context.Context, file string, options workflow.Options) (*workflow.Workflow, *plan.Description, error) {
	options.Secrets.Pretend = true
	w, err := loadWorkflow(file, options)
	if err != nil {
		return nil, nil, err
	}
	kept := carry.FileOf(file, options.Env, options.Params)
	if !f.fresh {
		if err := kept.Read(); err != nil {
			fmt.Fprintf(os.Stderr, "%s: could not check against the last run: %v\n", file, err)
		}
	}
	described := plan.Describe(ctx, w, kept.Shapes)
	if len(w.UnsetSecrets) > 0 {
		fmt.Fprintf(os.Stderr, "%s: could not check the settings that use a secret which is not set here: %s\n", file, suggest.List(w.UnsetSecrets))
	}
	for _, gap := range described.Gaps {
		fmt.Fprintf(os.Stderr, "%s:%d: %s\n", cmp.Or(gap.At.File, file), gap.At.Line, logline.Printable(gap.String()))
	}
	if len(described.Mistakes) > 0 {
		fmt.Fprintf(os.Stderr, "%s\n\n", described.Mistakes)
		return nil, nil, exit{status: exitInvalid}
	}
	return w, described, ctx.Err()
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
