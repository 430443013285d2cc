package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/authoring/reference"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
)

func pluginsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "plugins", Short: "List, describe, write, test and install plugins",
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(listCommand(), describeCommand(), newPluginCommand(), testPluginCommand(), installCommand())
	return command
}

// configuredFolder is for a command that has the config's flag plugins.
func configuredFolder(command *cobra.Command) (*pluginhost.Folder, error) {
	settings, err := config.Load(command.Flags())
	if err != nil {
		return nil, exit{exitInvalid, err}
	}
	own, err := ownTypes()
	return &pluginhost.Folder{Path: settings.Plugins, Reserved: own}, err
}

func configuredTypes(command *cobra.Command) ([]sdk.NodeType, error) {
	folder, err := configuredFolder(command)
	if err != nil {
		return nil, err
	}
	return nodeTypes(command.Context(), folder.Path, newLog(time.TimeOnly))
}

type listed struct {
	Type    string   `json:"type,omitempty"`
	Role    sdk.Role `json:"role,omitempty"`
	Help    string   `json:"help,omitempty"`
	File    string   `json:"file,omitempty"`
	SHA256  string   `json:"sha256,omitempty"`
	Refused string   `json:"refused,omitempty"`
}

func listCommand() *cobra.Command {
	var asJSON, refresh bool
	command := &cobra.Command{
		Use: "list", Short: "List every node type, and each plugin that is refused", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := configuredFolder(command)
			if err != nil {
				return err
			}
			folder.Afresh = refresh
			plugins, err := folder.Scan(command.Context())
			if err != nil {
				return exit{exitFailed, err}
			}
			entries := listTypes(folder.Reserved, plugins)
			if asJSON {
				return printJSON(entries)
			}
			rows := [][]string{{"TYPE", "ROLE", "FROM", ""}}
			for _, e := range entries {
				if e.Refused != "" {
					defer fmt.Fprintf(os.Stderr, "plugin %s is refused: %s\n", e.File, e.Refused)
				} else {
					rows = append(rows, []string{e.Type, string(e.Role), filepath.Base(cmp.Or(e.File, "weft")), e.Help})
				}
			}
			printColumns(os.Stdout, "llll", rows)
			return nil
		},
	}
	config.AddFlags(command.Flags(), "plugins")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&refresh, "refresh", false, "ask each plugin for its types again, as is needed once the program behind a wrapper script has changed")
	return command
}

func listTypes(own []sdk.NodeType, plugins []pluginhost.Plugin) (entries []listed) {
	for _, typ := range own {
		entries = append(entries, listed{Type: typ.Spec.Type, Role: typ.Spec.Role, Help: typ.Spec.Help})
	}
	for _, p := range plugins {
		if p.Refusal != nil {
			entries = append(entries, listed{File: p.Path, SHA256: p.Checksum, Refused: p.Refusal.Error()})
		}
		for _, typ := range p.Types() {
			entries = append(entries, listed{Type: typ.Spec.Type, Role: typ.Spec.Role, Help: typ.Spec.Help, File: p.Path, SHA256: p.Checksum})
		}
	}
	return entries
}

func describeCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "describe TYPE", Short: "Show a node type's ports, settings and example", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			types, err := configuredTypes(command)
			if err != nil {
				return err
			}
			typ, err := findType(types, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(typ.Spec)
			}
			fmt.Print(reference.Section(typ.Spec))
			return nil
		},
	}
	config.AddFlags(command.Flags(), "plugins")
	command.Flags().BoolVar(&asJSON, "json", false, "print its spec as JSON")
	return command
}

func findType(types []sdk.NodeType, name string) (sdk.NodeType, error) {
	names := make([]string, len(types))
	for i, typ := range types {
		names[i] = typ.Spec.Type
	}
	if at := slices.Index(names, name); at >= 0 {
		return types[at], nil
	}
	return sdk.NodeType{}, exit{exitInvalid, fmt.Errorf("there is no node type %q; %s", name, suggest.Hint(name, "the types", names))}
}
