package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/sdk"
)

// client is the daemon's service, as a command sees it. Commands open the store themselves, so they work while no
// daemon is up.
type client struct {
	service.Service
	asJSON   bool
	settings config.Config
}

// onStore gives a command the flags that find the store, and --json, and has it run do.
func onStore(command *cobra.Command, do func(ctx context.Context, c client, args []string) error) *cobra.Command {
	config.AddFlags(command.Flags(), "data", "store")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(command *cobra.Command, args []string) error {
		return withClient(command, *asJSON, func(c client) error { return do(command.Context(), c, args) })
	}
	return command
}

func withClient(command *cobra.Command, asJSON bool, do func(client) error) error {
	settings, err := config.Load(command.Flags())
	if err != nil {
		return exit{exitInvalid, err}
	}
	ctx := command.Context()
	opened, err := store.OpenExisting(ctx, store.Location{Folder: settings.Data, URL: settings.Store})
	if err != nil {
		return exitFor(ctx, err)
	}
	defer opened.Close()
	own, err := ownTypes()
	if err != nil {
		return err
	}
	quiet := slog.New(slog.DiscardHandler) // the daemon tells of a plugin that is refused
	types := sync.OnceValue(func() []sdk.NodeType { return pluginhost.NewCatalog(ctx, settings.Plugins, own, quiet).Types() })
	actions := service.New(service.Parts{Store: opened, Config: settings, Types: types, Log: quiet})
	return exitFor(ctx, do(client{actions.As(service.CommandLine()), asJSON, settings}))
}

// exitFor gives an error of the service its status.
func exitFor(ctx context.Context, err error) error {
	switch {
	case err == nil || errors.As(err, new(exit)):
		return err
	case errors.Is(err, service.ErrMistakes):
		return exit{status: exitInvalid}
	case errors.Is(err, store.ErrNoStore):
		return exit{exitFailed, fmt.Errorf("%w; start weft serve, or name its config with --config", err)}
	case errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrInvalid), errors.Is(err, record.ErrNotRecorded),
		errors.As(err, new(explain.Mistake)), errors.As(err, new(question.OtherWorkflowError)):
		return exit{exitInvalid, err}
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		return exit{status: exitFailed}
	}
	return exit{exitFailed, err}
}

// reportQueued prints a new run's id or, if asked to wait, its log and how it ended.
func (c client) reportQueued(ctx context.Context, run store.Run, wait bool) error {
	if err := c.warnIfUnserved(ctx); err != nil {
		return err
	}
	if wait {
		if err := c.FollowRun(ctx, run.ID, func(now store.Run, lines []store.LogLine) error {
			run = now
			printLogLines(os.Stderr, lines)
			return nil
		}); err != nil {
			return err
		}
	}
	if err := c.print(run, run.ID); err != nil || !wait || run.Status == store.Succeeded {
		return err
	}
	return exit{status: exitFailed}
}

func (c client) warnIfUnserved(ctx context.Context) error {
	served, err := c.IsServed(ctx)
	if err == nil && !served {
		fmt.Fprintln(os.Stderr, "weft: no daemon is up, so what is queued waits for weft serve")
	}
	return err
}

func (c client) print(value any, text string) error {
	if c.asJSON {
		return printJSON(value)
	}
	fmt.Println(text)
	return nil
}
