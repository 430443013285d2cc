package main

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/schedule"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/workflow"
)

// runFlags say what one run is given.
type runFlags struct {
	params   []string
	at, rows string
}

func (f *runFlags) add(command *cobra.Command) {
	f.addParams(command)
	command.Flags().StringVar(&f.at, "at", "", "the run's scheduled `TIME`, such as 2026-03-01T06:30:00Z (default now)")
	command.Flags().StringVar(&f.rows, "trigger", "", "a JSON `FILE` of rows for the trigger node")
}

func (f *runFlags) addParams(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.params, "param", nil, "give a parameter a value, as `NAME=VALUE`")
}

// read returns the options for a run by hand, without the node types.
func (f *runFlags) read() (options workflow.Options, err error) {
	options = workflow.NewOptions(nil)
	options.Params = map[string]string{}
	for _, param := range f.params {
		name, value, ok := strings.Cut(param, "=")
		if !ok {
			return options, fmt.Errorf("--param takes NAME=VALUE, not %q", param)
		}
		options.Params[name] = value
	}
	if f.rows != "" {
		if options.TriggerRows, err = readTriggerRows(f.rows); err != nil {
			return options, fmt.Errorf("--trigger %s: %w", f.rows, err)
		}
	}
	if f.at != "" {
		options.ScheduledAt, options.InScheduleZone, err = service.ParseTime(f.at)
	}
	return options, err
}

// input returns what the flags give a run, from the options that they were read into.
func (f *runFlags) input(options workflow.Options) service.Input {
	in := service.Input{Params: options.Params, Rows: options.TriggerRows, InScheduleZone: options.InScheduleZone}
	if f.at != "" {
		in.ScheduledAt = options.ScheduledAt
	}
	return in
}

func readTriggerRows(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, workflow.MaxTriggerBytes+1))
	if err != nil {
		return nil, err
	}
	return workflow.TriggerRows(body)
}

// workflowFlags are those of every command that loads a workflow file.
type workflowFlags struct {
	runFlags
	plugins, secrets string
	fresh            bool
	// findsPlugins makes the config's plugins folder the default, as it is the daemon's.
	findsPlugins bool
}

func (f *workflowFlags) add(command *cobra.Command) {
	f.runFlags.add(command)
	f.addFolders(command)
}

func (f *workflowFlags) addFresh(command *cobra.Command) {
	command.Flags().BoolVar(&f.fresh, "fresh", false, "neither read nor change what earlier runs remember")
}

// remembers is false for a run at another time, which says nothing of how far today's have come.
func (f *workflowFlags) remembers() bool { return !f.fresh && f.at == "" }

func (f *workflowFlags) addFolders(command *cobra.Command) {
	command.Flags().StringVar(&f.plugins, "plugins", "", "a `FOLDER` of executables named weft-plugin-*")
	config.AddFlags(command.Flags(), "env")
	command.Flags().StringVar(&f.secrets, "secrets", os.Getenv("WEFT_SECRETS"), "a `FOLDER` with a file for each secret")
}

func (f *workflowFlags) options(command *cobra.Command, log *slog.Logger) (workflow.Options, error) {
	options, err := f.read()
	if err != nil {
		return options, err
	}
	settings, err := looseConfig(command)
	if err != nil {
		return options, err
	}
	options.Secrets.Folder, options.Env = f.secrets, settings.Env
	plugins := f.plugins
	if _, err := os.Stat(settings.Plugins); err == nil && f.findsPlugins && plugins == "" {
		plugins = settings.Plugins
	}
	options.Types, err = nodeTypes(command.Context(), plugins, log)
	return options, err
}

// looseConfig is for a command that works on files. Unless it was given a config, one in the current folder may be
// another program's, so its mistakes are no matter.
func looseConfig(command *cobra.Command) (config.Config, error) {
	settings, err := config.Load(command.Flags())
	if err != nil && command.Flags().Changed("config") {
		return settings, exit{exitInvalid, err}
	}
	if command.Flags().Changed("env") {
		settings.Env, _ = command.Flags().GetString("env") // it is a text
	} else {
		settings.Env = cmp.Or(os.Getenv("WEFT_ENV"), settings.Env)
	}
	return settings, workflow.CheckEnv(settings.Env)
}

func readWorkflow(path string) ([]byte, error) {
	text, err := workflow.Read(path)
	if err != nil {
		fmt.Fprintln(os.Stderr, "weft: cannot read the workflow:", err)
		return nil, exit{status: exitInvalid}
	}
	return text, nil
}

// loadWorkflow prints what it finds.
func loadWorkflow(path string, options workflow.Options) (*workflow.Workflow, error) {
	text, err := readWorkflow(path)
	if err != nil {
		return nil, err
	}
	return loadText(path, text, options)
}

func loadText(path string, text []byte, options workflow.Options) (*workflow.Workflow, error) {
	w, findings := workflow.Load(path, text, options)
	printFindings(findings)
	if w == nil {
		return nil, exit{status: exitInvalid}
	}
	return w, nil
}

func printFindings(findings workflow.Findings) {
	if len(findings) > 0 {
		fmt.Fprintf(os.Stderr, "%s\n\n", findings)
	}
}

// loadScheduled is [loadText] for a command that needs a schedule.
func loadScheduled(path string, text []byte, options workflow.Options) (*workflow.Workflow, *schedule.Schedule, error) {
	w, err := loadText(path, text, options)
	if err != nil {
		return nil, nil, err
	}
	if w.Schedule == nil {
		return nil, nil, exit{exitInvalid, fmt.Errorf("%s has no [schedule]", path)}
	}
	times, err := w.Schedule.Times()
	return w, times, err
}
