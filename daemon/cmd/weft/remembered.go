package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/suggest"
)

// onRemembered makes a command that takes a FILE, for what weft run remembers, or the NAME of a daemon's workflow.
// A file in the daemon's folder that weft run has never run stands for its name.
func onRemembered(command *cobra.Command, local func(ctx context.Context, out client, file service.Local) error,
	stored func(ctx context.Context, c client, name string) error,
) *cobra.Command {
	var flags runFlags
	flags.addParams(command)
	config.AddFlags(command.Flags(), "data", "store", "env")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.Args = cobra.ExactArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		options, err := flags.read()
		if err != nil {
			return err
		}
		settings, err := looseConfig(command)
		if err != nil {
			return err
		}
		name := args[0]
		options.Env = settings.Env
		if filepath.Ext(name) == ".toml" || isFile(name) {
			if _, err := readWorkflow(name); err != nil {
				return err
			}
			served := onlyServedAs(settings, name)
			if served == "" {
				if err := local(command.Context(), client{asJSON: *asJSON}, newLocal(name, options, 0)); err != nil {
					return exit{exitFailed, err}
				}
				return nil
			}
			name = served
		}
		if len(options.Params) > 0 {
			return errors.New("the daemon remembers one thing for all parameters, so --param goes only with a FILE")
		}
		return withClient(command, *asJSON, func(c client) error { return stored(command.Context(), c, name) })
	}
	return command
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 == 0
}

// onlyServedAs returns the daemon's name for a file that weft run has never run, or "".
func onlyServedAs(settings config.Config, file string) string {
	if own, err := carry.FilesOf(file, settings.Env); err != nil || len(own) > 0 {
		return ""
	}
	name := cmp.Or(workflow.NameIn(settings.Workflows, file), workflow.Name(file))
	served, servedErr := os.Stat(workflow.Path(settings.Workflows, name))
	given, givenErr := os.Stat(file)
	if servedErr != nil || givenErr != nil || !os.SameFile(served, given) {
		return ""
	}
	return name
}

func acceptCommand() *cobra.Command {
	report := func(out client, taken service.Accepted) error {
		text := "no source has a new shape to accept; a run offers one by failing over it"
		if len(taken.Nodes) > 0 {
			text = "accepted the new shape of " + suggest.List(taken.Nodes)
		}
		return out.print(taken, text)
	}
	return onRemembered(&cobra.Command{
		Use: "accept FILE|NAME", Short: "Take the new shapes that a workflow's sources failed over",
	}, func(ctx context.Context, out client, file service.Local) error {
		taken, err := file.Accept(ctx)
		if err != nil {
			return err
		}
		return report(out, taken)
	}, func(ctx context.Context, c client, name string) error {
		taken, err := c.Accept(ctx, name)
		if err != nil {
			return err
		}
		return report(c, taken)
	})
}

func releaseCommand() *cobra.Command {
	var skip, resend bool
	command := onRemembered(&cobra.Command{
		Use: "release FILE|NAME", Short: "End the hold on a workflow whose run failed after a sink had taken rows",
	}, func(ctx context.Context, out client, file service.Local) error {
		if err := file.Release(ctx, skip); err != nil {
			return err
		}
		return out.print(map[string]string{"file": file.Path}, file.Path+" is released")
	}, func(ctx context.Context, c client, name string) error {
		w, err := c.Release(ctx, name, skip)
		if err != nil {
			return err
		}
		return c.print(w, w.Name+" is released")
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
	}, func(ctx context.Context, out client, file service.Local) error {
		if err := file.Reset(ctx); err != nil {
			return err
		}
		return out.print(map[string]string{"file": file.Path}, file.Path+" has no state now")
	}, func(ctx context.Context, c client, name string) error {
		w, err := c.Reset(ctx, name)
		if err != nil {
			return err
		}
		return c.print(w, w.Name+" has no state now")
	})
}
