// Command weft runs scheduled data workflows.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // zones work on a machine that has no database of them

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/worker"
)

const (
	exitFailed  = 1
	exitInvalid = 2
)

// exit ends a command with a status. Its message, if it has one, has not been printed yet.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }
func (e exit) Unwrap() error { return e.err }

func main() {
	if len(os.Args) == 3 && os.Args[1] == pluginArgument {
		servePlugin(os.Args[2])
		return
	}
	if len(os.Args) == 2 && os.Args[1] == worker.Argument {
		serveWorker()
		return
	}
	os.Exit(execute())
}

func execute() int {
	root := &cobra.Command{
		Use: "weft", Short: "weft runs scheduled data workflows", Version: version(),
		SilenceErrors: true, SilenceUsage: true,
	}
	addGroup(root, "Workflow files:", initCommand(), runCommand(), checkCommand(), planCommand(), testCommand(), evalCommand(), nextCommand(), backfillCommand())
	addGroup(root, "Questions about rows:", previewCommand(), whyCommand(), lineageCommand(), diffCommand())
	addGroup(root, "Node types:", pluginsCommand(), schemaCommand())
	addGroup(root, "The daemon:", serveCommand(), linkCommand(), statusCommand(), runsCommand(), logsCommand(), triggerCommand(),
		cancelCommand(), retryCommand(), pauseCommand(), resumeCommand())
	addGroup(root, "People:", tokensCommand(), activityCommand())
	addGroup(root, "What runs remember:", acceptCommand(), releaseCommand(), resetCommand())
	root.AddCommand(versionCommand())
	addCompletions(root)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	ended, ok := errors.AsType[exit](err)
	if !ok {
		fmt.Fprintf(os.Stderr, "weft: %v\nsee %s --help\n", err, command.CommandPath())
		return exitInvalid
	}
	if ended.err != nil {
		fmt.Fprintln(os.Stderr, "weft:", ended.err)
	}
	return ended.status
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
