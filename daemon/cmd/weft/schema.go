package main

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/authoring/reference"
	"github.com/weft/weft/daemon/internal/config"
)

func schemaCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of workflow files, with the installed plugins, for editors",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			types, err := configuredTypes(command)
			if err != nil {
				return err
			}
			schema, err := reference.JSONSchema(types)
			if err != nil {
				return exit{exitFailed, err}
			}
			return printJSON(schema)
		},
	}
	config.AddFlags(command.Flags(), "plugins")
	return command
}
