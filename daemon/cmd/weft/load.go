package main

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk/table"
)

// workflowFlags are those of every command that loads a workflow file.
type workflowFlags struct {
	params      []string
	at, plugins string
}

func (f *workflowFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.params, "param", nil, "give a parameter a value, as `NAME=VALUE`")
	command.Flags().StringVar(&f.at, "at", "", "the run's scheduled `TIME`, such as 2026-03-01T06:30:00Z (default now)")
	f.addPlugins(command)
}

func (f *workflowFlags) addPlugins(command *cobra.Command) {
	command.Flags().StringVar(&f.plugins, "plugins", "", "a `FOLDER` of executables named weft-plugin-*")
}

func (f *workflowFlags) options(command *cobra.Command, log *slog.Logger) (workflow.Options, error) {
	types, err := nodeTypes(command.Context(), f.plugins, log)
	if err != nil {
		return workflow.Options{}, err
	}
	options := workflow.NewOptions(types)
	options.Params = map[string]string{}
	for _, param := range f.params {
		name, value, ok := strings.Cut(param, "=")
		if !ok {
			return options, fmt.Errorf("--param takes NAME=VALUE, not %q", param)
		}
		options.Params[name] = value
	}
	if f.at != "" {
		options.ScheduledAt, options.InScheduleZone, err = parseTime(f.at)
	}
	return options, err
}

// parseTime also reports whether the text names no zone. The time is then its wall clock, held as UTC.
func parseTime(text string) (_ time.Time, zoneless bool, _ error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day, true, nil
	}
	micros, ok := table.ParseTimestamp(text)
	if !ok {
		return time.Time{}, false, fmt.Errorf("%q is not a time; write one like 2026-03-01 or 2026-03-01T06:30:00Z", text)
	}
	return time.UnixMicro(micros).UTC(), !strings.ContainsAny(text[len(time.DateOnly):], "Zz+-"), nil
}

// loadWorkflow prints what it finds.
func loadWorkflow(path string, options workflow.Options) (*workflow.Workflow, error) {
	text, err := workflow.Read(path)
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft: cannot read the workflow:", err)
		return nil, exit{status: exitInvalid}
	}
	w, findings := workflow.Load(path, text, options)
	if len(findings) > 0 {
		fmt.Fprintf(os.Stderr, "%s\n\n", findings)
	}
	if w == nil {
		return nil, exit{status: exitInvalid}
	}
	return w, nil
}
