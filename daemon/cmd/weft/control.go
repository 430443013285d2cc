package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/store"
)

func cancelCommand() *cobra.Command {
	return onStore(&cobra.Command{
		Use:   "cancel ID",
		Short: "Stop a run that is queued or running",
		Args:  cobra.ExactArgs(1),
	}, func(ctx context.Context, c client, args []string) error {
		run, err := c.Cancel(ctx, args[0])
		if err != nil {
			return err
		}
		if run.Status == store.Running {
			return c.print(run, "run "+run.ID+" is stopping, and will begin no further effect")
		}
		return c.print(run, "run "+run.ID+" "+run.Status)
	})
}

func retryCommand() *cobra.Command {
	var force, wait bool
	command := onStore(&cobra.Command{
		Use:   "retry ID",
		Short: "Queue a run with the time and input of one that has ended, and the workflow as it is now",
		Args:  cobra.ExactArgs(1),
	}, func(ctx context.Context, c client, args []string) error {
		run, err := c.Retry(ctx, args[0], force)
		if err != nil {
			return err
		}
		return c.reportQueued(ctx, run, wait)
	})
	command.Flags().BoolVar(&force, "force", false, "repeat even an effect that cannot safely be repeated, such as a message")
	command.Flags().BoolVar(&wait, "wait", false, waitHelp)
	return command
}

func pauseCommand() *cobra.Command {
	return pausingCommand("pause NAME", "Stop a workflow from starting by itself", true, "paused")
}

func resumeCommand() *cobra.Command {
	return pausingCommand("resume NAME", "End a workflow's pause", false, "resumed")
}

func pausingCommand(use, short string, paused bool, done string) *cobra.Command {
	return onStore(&cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}, func(ctx context.Context, c client, args []string) error {
		w, err := c.SetPaused(ctx, args[0], paused)
		if err != nil {
			return err
		}
		return c.print(w, w.Name+" is "+done)
	})
}
