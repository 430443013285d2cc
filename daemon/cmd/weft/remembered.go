package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
)

// onRemembered makes a command that takes a FILE, for what weft run remembers, or the NAME of a daemon's workflow.
// A file in the daemon's folder that weft run has never run stands for its name.
func onRemembered(command *cobra.Command, local func(ctx context.Context, out ledger, file string, params map[string]string) error,
	stored func(ctx context.Context, l ledger, name string) error,
) *cobra.Command {
	var flags runFlags
	flags.addParams(command)
	config.AddFlags(command.Flags(), "data", "store")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.Args = cobra.ExactArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		options, err := flags.read()
		if err != nil {
			return err
		}
		name := args[0]
		if filepath.Ext(name) == ".toml" || isFile(name) {
			if _, err := readWorkflow(name); err != nil {
				return err
			}
			if !isOnlyServed(command, name) {
				if err := local(command.Context(), ledger{asJSON: *asJSON}, name, options.Params); err != nil {
					return exit{exitFailed, err}
				}
				return nil
			}
			name = workflow.Name(name)
		}
		if len(options.Params) > 0 {
			return errors.New("the daemon remembers one thing for all parameters, so --param goes only with a FILE")
		}
		return withLedger(command, *asJSON, func(l ledger) error { return stored(command.Context(), l, name) })
	}
	return command
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0
}

func isOnlyServed(command *cobra.Command, file string) bool {
	if own, err := carry.FilesOf(file); err != nil || len(own) > 0 {
		return false
	}
	settings, err := config.Load(command.Flags())
	if err != nil {
		return false
	}
	served, servedErr := os.Stat(workflow.Path(settings.Workflows, workflow.Name(file)))
	given, givenErr := os.Stat(file)
	return servedErr == nil && givenErr == nil && os.SameFile(served, given)
}

// rewrite changes a file once no run is using it.
func rewrite(ctx context.Context, kept *carry.File, change func() error) error {
	defer kept.Unlock()
	if err := kept.Lock(ctx, func() { fmt.Fprintln(os.Stderr, "weft: waiting for a run of this workflow to end") }); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return kept.Write()
}

func acceptCommand() *cobra.Command {
	report := func(out ledger, nodes []string) error {
		text := "no source has a new shape to accept; a run offers one by failing over it"
		if len(nodes) > 0 {
			text = "accepted the new shape of " + suggest.List(nodes)
		}
		return out.print(map[string][]string{"nodes": append([]string{}, nodes...)}, text)
	}
	return onRemembered(&cobra.Command{
		Use: "accept FILE|NAME", Short: "Take the new shapes that a workflow's sources failed over",
	}, func(ctx context.Context, out ledger, file string, params map[string]string) (err error) {
		files := []*carry.File{carry.FileOf(file, params)}
		if len(params) == 0 {
			if files, err = carry.FilesOf(file); err != nil {
				return err
			}
		}
		var nodes []string
		for _, kept := range files {
			if err := rewrite(ctx, kept, func() error {
				err := kept.Read()
				nodes = append(nodes, kept.Shapes.Accept()...)
				return err
			}); err != nil {
				return err
			}
		}
		return report(out, slices.Compact(slices.Sorted(slices.Values(nodes))))
	}, func(ctx context.Context, l ledger, name string) error {
		nodes, err := l.Accept(ctx, name)
		if err != nil {
			return err
		}
		return report(l, nodes)
	})
}

func releaseCommand() *cobra.Command {
	var skip, resend bool
	command := onRemembered(&cobra.Command{
		Use: "release FILE|NAME", Short: "End the hold on a workflow whose run failed after a sink had taken rows",
	}, func(ctx context.Context, out ledger, file string, params map[string]string) error {
		kept := carry.FileOf(file, params)
		if err := rewrite(ctx, kept, func() error {
			if err := kept.Read(); err != nil {
				return err
			}
			if kept.Handover == nil {
				return fmt.Errorf("%s is not held, with these parameters", file)
			}
			kept.Release(skip)
			return nil
		}); err != nil {
			return err
		}
		return out.print(map[string]string{"file": file}, file+" is released")
	}, func(ctx context.Context, l ledger, name string) error {
		if err := l.Release(ctx, name, skip); err != nil {
			return err
		}
		return l.printWorkflow(ctx, name, "is released")
	})
	command.Flags().BoolVar(&skip, "skip", false, "go on after those rows, which no sink will be given again")
	command.Flags().BoolVar(&resend, "resend", false, "give those rows to every sink again")
	command.MarkFlagsOneRequired("skip", "resend")
	command.MarkFlagsMutuallyExclusive("skip", "resend")
	return command
}

func resetCommand() *cobra.Command {
	return onRemembered(&cobra.Command{
		Use: "reset FILE|NAME", Short: "Forget a workflow's state, shapes and last success, so that its next run starts as its first did",
	}, func(ctx context.Context, out ledger, file string, params map[string]string) error {
		if err := rewrite(ctx, carry.FileOf(file, params), func() error { return nil }); err != nil {
			return err
		}
		return out.print(map[string]string{"file": file}, file+" has no state now")
	}, func(ctx context.Context, l ledger, name string) error {
		if err := l.ResetState(ctx, name); err != nil {
			return err
		}
		return l.printWorkflow(ctx, name, "has no state now")
	})
}

func (l ledger) printWorkflow(ctx context.Context, name, done string) error {
	w, err := l.Workflow(ctx, name)
	if err != nil {
		return err
	}
	return l.print(w, w.Name+" "+done)
}
