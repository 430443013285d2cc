package main

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/runner"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the workflows folder on its schedules",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := config.Load(command.Flags())
			if err != nil {
				return exit{exitInvalid, err}
			}
			log := newLog(time.RFC3339)
			types, err := nodeTypes(command.Context(), settings.Plugins, log)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", settings.Listen)
			if err != nil {
				return exit{exitFailed, fmt.Errorf("%w; choose another address with the key listen", err)}
			}
			server := healthServer()
			defer server.Close()
			go func() { _ = server.Serve(listener) }() // it ends when it is closed
			log.Info("listening", "health", "http://"+listener.Addr().String()+"/healthz")

			go pluginhost.Sweep()
			if err := runner.Serve(command.Context(), settings, types, log); err != nil {
				return exit{exitFailed, err}
			}
			return nil
		},
	}
	config.AddFlags(command.Flags())
	return command
}

func healthServer() *http.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	return &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
}
