package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/authoring/scaffold"
	"github.com/weft/weft/daemon/internal/pluginhost"
)

func newPluginCommand() *cobra.Command {
	var checkout, role string
	command := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a Go module with a node type, its test and a workflow, in the folder weft-plugin-NAME",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			name := strings.TrimPrefix(args[0], pluginhost.FilePrefix)
			if err := pluginhost.CheckTypeName(name); err != nil {
				return err
			}
			own, err := ownTypes()
			if err != nil {
				return err
			}
			if _, err := findType(own, name); err == nil {
				return fmt.Errorf("the node type %q belongs to weft itself; choose another name", name)
			}
			folder := pluginhost.FilePrefix + name
			if err := scaffold.Write(folder, name, role, checkout); err != nil {
				return exit{exitInvalid, err}
			}
			tidy := exec.CommandContext(command.Context(), "go", "mod", "tidy")
			tidy.Dir = folder
			if output, err := tidy.CombinedOutput(); err != nil {
				return exit{exitFailed, fmt.Errorf("wrote %s, but go mod tidy failed there: %w\n%s"+
					"run it again once Go can fetch the SDK, or start over with --sdk and a checkout of weft", folder, err, output)}
			}
			fmt.Printf("wrote %s; its README.md says how to build and try it\n", folder)
			return nil
		},
	}
	command.Flags().StringVar(&checkout, "sdk", "", "take the SDK from the checkout of weft in this `FOLDER`")
	command.Flags().StringVar(&role, "role", "transform", "the `ROLE` of its node type: transform, source or sink")
	return command
}
