package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/daemon/internal/workflow"
)

// addCompletions goes by the placeholders in each command's help, so a new command needs nothing more.
func addCompletions(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if placeholder, _ := pflag.UnquoteUsage(flag); placeholder == "FOLDER" {
				_ = command.MarkFlagDirname(flag.Name) // the flag is there
			}
		})
		addCompletions(command)
		if !command.HasSubCommands() {
			command.ValidArgsFunction = completeArgument
		}
	}
}

func completeArgument(command *cobra.Command, given []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	arguments, _, _ := strings.Cut(command.Use, " --")
	placeholders := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(arguments))[1:]
	var placeholder string
	if len(given) < len(placeholders) || strings.Contains(arguments, "…") {
		placeholder = placeholders[min(len(given), len(placeholders)-1)]
	}
	switch {
	case placeholder == "FILE", placeholder == "PATH…":
		return []cobra.Completion{"toml"}, cobra.ShellCompDirectiveFilterFileExt
	case placeholder == "FOLDER":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case placeholder == "BINARY", placeholder == "FILE|URL":
		return nil, cobra.ShellCompDirectiveDefault
	case placeholder == "NODE" && placeholders[0] == "FILE":
		return nodeIDs(given[0], typed), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// nodeIDs starts no plugin and reads no secret, and works on a file that has mistakes.
func nodeIDs(file, prefix string) []cobra.Completion {
	text, _ := workflow.Read(file) // one that cannot be read has no nodes to offer
	ids := slices.Sorted(maps.Keys(workflow.Wiring(string(text), nil)))
	return slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, prefix) })
}
