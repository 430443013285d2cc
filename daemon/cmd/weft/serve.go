package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/api"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/runner"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/tuning"
	"github.com/weft/weft/daemon/internal/worker"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the workflows folder on its schedules and triggers, and serve the canvas and the API",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := config.Load(command.Flags())
			if err != nil {
				return exit{exitInvalid, err}
			}
			log := newLog(time.RFC3339)
			if settings.JSONLog {
				log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
			}
			if err = serve(command.Context(), settings, log); err == nil {
				return nil
			} else if settings.JSONLog {
				log.Error(err.Error())
				err = nil
			}
			return exit{exitFailed, err}
		},
	}
	config.AddFlags(command.Flags())
	return command
}

func serve(ctx context.Context, settings config.Config, log *slog.Logger) (err error) {
	own, err := ownTypes()
	if err != nil {
		return err
	}
	catalog := pluginhost.NewCatalog(ctx, settings.Plugins, own, log)
	go catalog.Watch(ctx)
	workers := worker.NewPool(settings, catalog.Plugins)
	defer workers.Close()
	daemon, err := runner.Open(ctx, settings, catalog.Types, workers, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, daemon.Close()) }()
	actions := service.New(service.Parts{Store: daemon.Store, Config: settings, Types: catalog.Types, Log: log, Workers: workers, Rescan: daemon.Rescan})
	defer actions.Close()
	link, stopListening, err := api.Listen(settings, daemon, actions, log)
	if err != nil {
		return err
	}
	defer stopListening()
	fmt.Println("Open the canvas:", link)
	go pluginhost.Sweep()
	return daemon.Serve(ctx)
}

// serveWorker carries out the runs and questions of the daemon that started this process.
func serveWorker() {
	own, err := ownTypes()
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft:", err)
		os.Exit(exitFailed)
	}
	tuning.ForRun()
	worker.Serve(own)
}
