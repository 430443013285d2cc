package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/api"
	"github.com/weft/weft/daemon/internal/config"
)

func linkCommand() *cobra.Command {
	var roles roleFlags
	command := &cobra.Command{
		Use:   "link",
		Short: "Print a link that signs in to the canvas once, within 15 minutes",
		Args:  cobra.NoArgs,
	}
	roles.add(command, string(access.Editor))
	config.AddFlags(command.Flags(), "listen")
	return onStore(command, func(ctx context.Context, c client, _ []string) error {
		grants, err := roles.grants()
		if err != nil {
			return err
		}
		code, err := c.NewLink(ctx, grants)
		if err != nil {
			return err
		}
		if !command.Flags().Changed("listen") {
			c.settings.Listen = api.LastAddress(c.settings)
		}
		link := api.Link(c.settings, code)
		return c.print(map[string]string{"link": link}, link)
	})
}
