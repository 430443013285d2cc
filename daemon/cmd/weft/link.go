package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/api"
	"github.com/weft/weft/daemon/internal/config"
)

func linkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "link",
		Short: "Print a link that signs you in to the canvas, for 15 minutes",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := config.Load(command.Flags())
			if err != nil {
				return exit{exitInvalid, err}
			}
			if !command.Flags().Changed("listen") {
				settings.Listen = api.LastAddress(settings)
			}
			link, err := api.Link(settings)
			if errors.Is(err, fs.ErrNotExist) {
				err = fmt.Errorf("no daemon has served from the data folder %s; name its config with --config", settings.Data)
			}
			if err != nil {
				return exit{exitFailed, err}
			}
			fmt.Println(link)
			return nil
		},
	}
	config.AddFlags(command.Flags(), "data", "listen")
	return command
}
