package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/store"
)

// ledger is the daemon's store, as a command sees it. Commands open it themselves, so they work while no daemon is up.
type ledger struct {
	*store.Store
	asJSON bool
}

// onLedger gives a command the flags that find the store, and --json, and has it run do.
func onLedger(command *cobra.Command, do func(ctx context.Context, l ledger, args []string) error) *cobra.Command {
	config.AddFlags(command.Flags(), "data", "store")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		return withLedger(command, *asJSON, func(l ledger) error { return do(command.Context(), l, args) })
	}
	return command
}

func withLedger(command *cobra.Command, asJSON bool, do func(ledger) error) error {
	settings, err := config.Load(command.Flags())
	if err != nil {
		return exit{exitInvalid, err}
	}
	opened, err := store.OpenExisting(command.Context(), store.Location{Folder: settings.Data, URL: settings.Store})
	if err == nil {
		defer opened.Close()
		err = do(ledger{opened, asJSON})
	}
	switch {
	case err == nil || errors.As(err, new(exit)):
		return err
	case errors.Is(err, store.ErrNoStore):
		return exit{exitFailed, fmt.Errorf("%w; start weft serve, or name its config with --config", err)}
	case errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrInvalid):
		return exit{exitInvalid, err}
	case command.Context().Err() != nil:
		return exit{status: exitFailed}
	}
	return exit{exitFailed, err}
}

// find takes a run's id, or a workflow's name for its latest run.
func (l ledger) find(ctx context.Context, idOrName string) (store.Run, error) {
	run, err := l.Run(ctx, idOrName)
	if !errors.Is(err, store.ErrNotFound) {
		return run, err
	}
	if latest, err := l.Runs(ctx, store.Filter{Workflow: idOrName, Limit: 1}); err != nil {
		return run, err
	} else if len(latest) > 0 {
		return latest[0], nil
	}
	return run, fmt.Errorf("%w, nor any run of a workflow of that name", err)
}

// reportQueued prints a new run's id or, if asked to wait, its log and how it ended.
func (l ledger) reportQueued(ctx context.Context, run store.Run, wait bool) error {
	if err := l.warnIfUnserved(ctx); err != nil {
		return err
	}
	if wait {
		if err := l.FollowRun(ctx, run.ID, func(now store.Run, lines []store.LogLine) error {
			run = now
			printLogLines(os.Stderr, lines)
			return nil
		}); err != nil {
			return err
		}
	}
	if err := l.print(run, run.ID); err != nil || !wait || run.Status == store.Succeeded {
		return err
	}
	return exit{status: exitFailed}
}

func (l ledger) warnIfUnserved(ctx context.Context) error {
	workers, err := l.Workers(ctx)
	if err == nil && len(workers) == 0 {
		fmt.Fprintln(os.Stderr, "weft: no daemon is up, so what is queued waits for weft serve")
	}
	return err
}

func (l ledger) print(value any, text string) error {
	if l.asJSON {
		return printJSON(value)
	}
	fmt.Println(text)
	return nil
}
