package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/authoring/conformance"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/sdk"
)

func testPluginCommand() *cobra.Command {
	var only, settingsFile string
	var asJSON bool
	command := &cobra.Command{
		Use:   "test BINARY",
		Short: "Check that a plugin behaves, by running its types' examples in a temporary folder",
		Long:  "Check that a plugin behaves, by running its types' examples in a temporary folder.\nThe name of a bundled type may stand for BINARY.",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			types, err := typesToTest(command.Context(), args[0], only, settingsFile)
			if err != nil {
				return err
			}
			var results []conformance.Result
			for _, typ := range types {
				conformance.Test(command.Context(), typ, func(result conformance.Result) {
					if results = append(results, result); !asJSON {
						line := fmt.Sprintf("%-7s  %s: %s  %s", result.Verdict, result.Type, result.Check, strings.ReplaceAll(result.Detail, "\n", "\n         "))
						fmt.Println(strings.TrimSpace(line))
					}
					if result.Verdict == conformance.Failed {
						err = exit{status: exitFailed}
					}
				})
			}
			if asJSON {
				return errors.Join(printJSON(results), err)
			}
			return err
		},
	}
	command.Flags().StringVar(&only, "type", "", "test only this `TYPE`")
	command.Flags().StringVar(&settingsFile, "settings", "", "a TOML `FILE` of settings, in place of the example's")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func typesToTest(ctx context.Context, binary, only, settingsFile string) ([]sdk.NodeType, error) {
	types, err := typesOf(ctx, binary)
	if err != nil {
		return nil, err
	}
	if only != "" {
		typ, err := findType(types, only)
		if err != nil {
			return nil, err
		}
		types = []sdk.NodeType{typ}
	}
	if settingsFile == "" {
		return types, nil
	}
	if len(types) > 1 {
		return nil, errors.New("the plugin has several types, so --settings needs --type")
	}
	settings, err := os.ReadFile(settingsFile)
	types[0].Spec.Example.Settings = string(settings)
	return types, err
}

func typesOf(ctx context.Context, binary string) ([]sdk.NodeType, error) {
	if stat, err := os.Stat(binary); err == nil && !stat.IsDir() {
		p := pluginhost.Inspect(ctx, binary, true)
		if p.Refusal != nil {
			return nil, exit{exitFailed, fmt.Errorf("plugin %s is refused: %w", binary, p.Refusal)}
		}
		return p.Types(), nil
	}
	for _, plugin := range bundled {
		if spec := plugin.define().Spec; spec.Type == binary {
			command, err := bundledCommand(spec.Type)
			command.Bundled = false // held to all that a stranger's is
			return []sdk.NodeType{command.Remote(spec)}, err
		}
	}
	return nil, fmt.Errorf("there is no file %s, nor a bundled plugin of that name", binary)
}
