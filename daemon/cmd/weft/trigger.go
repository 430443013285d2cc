package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/schedule"
	"github.com/weft/weft/daemon/internal/store"
)

const waitHelp = "print the run's log until it ends, and exit with 1 unless it succeeds"

func triggerCommand() *cobra.Command {
	var flags runFlags
	var wait bool
	command := onLedger(&cobra.Command{
		Use:   "trigger NAME",
		Short: "Have the daemon run a workflow now, and print the run's id",
		Args:  cobra.ExactArgs(1),
	}, func(ctx context.Context, l ledger, args []string) error {
		options, err := flags.read()
		if err != nil {
			return exit{exitInvalid, err}
		}
		request := store.Request{
			Workflow: args[0], StartedBy: store.ByHand, ScheduledAt: options.ScheduledAt,
			Input: store.Input{Params: options.Params, Rows: options.TriggerRows},
		}
		if options.InScheduleZone {
			if request.ScheduledAt, err = l.inScheduleZone(ctx, args[0], options.ScheduledAt); err != nil {
				return err
			}
		}
		run, _, err := l.Trigger(ctx, request)
		if err != nil {
			return err
		}
		return l.reportQueued(ctx, run, wait)
	})
	flags.add(command)
	command.Flags().BoolVar(&wait, "wait", false, waitHelp)
	return command
}

func (l ledger) inScheduleZone(ctx context.Context, name string, wallClock time.Time) (time.Time, error) {
	w, err := l.Workflow(ctx, name)
	if err != nil || w.Schedule == nil {
		return wallClock, err
	}
	zone, err := time.LoadLocation(w.Schedule.Timezone)
	if err != nil {
		return wallClock, err
	}
	return schedule.Instant(wallClock, zone), nil
}
