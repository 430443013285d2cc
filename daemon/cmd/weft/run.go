package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/tuning"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
)

func runCommand() *cobra.Command {
	var flags workflowFlags
	var asJSON bool
	var memory memoryFlag
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a workflow once, with no daemon",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options, err := flags.options(command, newLog(time.TimeOnly))
			if err != nil {
				return err
			}
			local := newLocal(args[0], options, memory.size)
			local.Fresh = !flags.remembers()
			prepareToRun()
			report, err := local.Run(command.Context())
			if err != nil {
				return exitFor(command.Context(), err)
			}
			if asJSON {
				err = printJSON(report)
			} else {
				printSummary(os.Stdout, report)
			}
			if err == nil && report.Status == engine.Failed {
				return exit{status: exitFailed}
			}
			return err
		},
	}
	flags.add(command)
	flags.addFresh(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	memory.add(command)
	return command
}

type memoryFlag struct{ size sdk.ByteSize }

func (m *memoryFlag) add(command *cobra.Command) {
	m.size = engine.DefaultMemory
	command.Flags().Var(m, "memory", "the budget for buffered rows; past it they spill to disk")
}

func (m *memoryFlag) Set(text string) error { return m.size.UnmarshalText([]byte(text)) }
func (m *memoryFlag) String() string        { return m.size.String() }
func (m *memoryFlag) Type() string          { return "SIZE" }

func prepareToRun() {
	tuning.ForRun()
	go pluginhost.Sweep()
}

func newLocal(file string, options workflow.Options, memory sdk.ByteSize) service.Local {
	return service.Local{Path: file, Options: options, Memory: memory, Log: newLog(time.TimeOnly), Show: printFindings, Watch: showProgress}
}

// showProgress does so if standard error is a terminal.
func showProgress(w *workflow.Workflow, options *engine.Options) (stop func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	display := newProgressDisplay(os.Stderr, w)
	options.Log, options.Watch = newLogTo(display, time.TimeOnly), display.show
	return display.close
}

func printSummary(w io.Writer, report *engine.Report) {
	printNodes(w, report.Nodes)
	fmt.Fprintf(w, "\n%s %s in %s\n", report.Workflow, report.Status, shortDuration(time.Duration(report.Duration)))
}

func printNodes(w io.Writer, nodes engine.NodeReports) {
	rows := [][]string{{"NODE", "TYPE", "STATUS", "ROWS IN", "ROWS OUT", "TIME"}}
	for _, node := range nodes {
		row := []string{node.ID, node.Type, string(node.Status), "-", "-", "-"}
		if node.Status == engine.Succeeded {
			row[3], row[4] = strconv.FormatInt(node.RowsIn, 10), strconv.FormatInt(node.RowsOut, 10)
		}
		if node.Attempts > 0 {
			row[5] = shortDuration(time.Duration(node.Duration))
		}
		rows = append(rows, row)
	}
	fmt.Fprintln(w)
	printColumns(w, "lllrrr", rows)
	for _, node := range nodes {
		if node.Exceptions != nil {
			printExceptions(w, node.ID, node.Exceptions)
		}
	}
}

func printExceptions(w io.Writer, node string, raised *engine.ExceptionReport) {
	fmt.Fprintf(w, "\n%s raised %s:\n", logline.Printable(node), raised.Counts())
	var rows [][]string
	for _, sample := range raised.First {
		where := "no row"
		if sample.Row > 0 {
			where = fmt.Sprint("row ", sample.Row)
		}
		rows = append(rows, []string{"", sample.Level, where, sample.Message, sample.Cells})
	}
	printColumns(w, "lllll", rows)
}
