package main

import (
	"context"

	"github.com/spf13/cobra"
)

const waitHelp = "print the run's log until it ends, and exit with 1 unless it succeeds"

func triggerCommand() *cobra.Command {
	var flags runFlags
	var wait bool
	command := onStore(&cobra.Command{
		Use:   "trigger NAME",
		Short: "Have the daemon run a workflow now, and print the run's id",
		Args:  cobra.ExactArgs(1),
	}, func(ctx context.Context, c client, args []string) error {
		options, err := flags.read()
		if err != nil {
			return exit{exitInvalid, err}
		}
		run, err := c.Trigger(ctx, args[0], flags.input(options), "")
		if err != nil {
			return err
		}
		return c.reportQueued(ctx, run, wait)
	})
	flags.add(command)
	command.Flags().BoolVar(&wait, "wait", false, waitHelp)
	return command
}
