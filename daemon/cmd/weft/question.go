package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
)

// localAudit is the folder, beside a workflow's file, in which weft run keeps its recordings.
const localAudit = ".weft-audit"

// weft run reads no config, so it keeps to the daemon's default limits.
const localAuditAge, localAuditBytes = 90 * 24 * time.Hour, 1 << 30

func localAuditOf(file string) string { return filepath.Join(filepath.Dir(file), localAudit) }

// questionFlags are those of the commands that ask about a workflow's rows.
type questionFlags struct {
	workflowFlags
	memory memoryFlag
	run    string
	asJSON bool
}

func (f *questionFlags) add(command *cobra.Command) {
	f.workflowFlags.add(command)
	f.addFresh(command)
	f.memory.add(command)
	config.AddFlags(command.Flags(), "data", "audit")
	command.Flags().StringVar(&f.run, "run", "", "ask about the audited run with this `ID`, and run nothing")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
}

// ask gives answer a past run, or else runs the workflow up to a node, with every effect off.
func (f *questionFlags) ask(command *cobra.Command, file, node string, answer func(*explain.Run) error) error {
	if f.run != "" {
		if f.params != nil || f.at != "" || f.rows != "" {
			return errors.New("a past run has its own parameters, time and trigger, so --run takes none")
		}
		past, recorded, err := openRecorded(command, f.run, localAuditOf(file))
		if err != nil {
			return err
		}
		if recorded != workflow.Name(file) {
			return exit{exitInvalid, fmt.Errorf("run %s is of the workflow %q, not %q", f.run, recorded, workflow.Name(file))}
		}
		return answered(answer(past))
	}
	log := logline.OnlyTrouble(newLog(time.TimeOnly))
	options, err := f.options(command, log)
	if err != nil {
		return err
	}
	kept := carry.FileOf(file, options.Params)
	if f.remembers() {
		if err := kept.Read(); err != nil {
			return exit{exitFailed, err}
		}
	}
	options.Only, options.LastSuccessAt = node, kept.LastSuccessAt
	w, err := loadWorkflow(file, options)
	if err != nil {
		return err
	}
	prepareToRun()
	live, err := explain.Live(command.Context(), w, engine.Options{Log: log, Memory: f.memory.size, Progress: kept.Progress, Shapes: kept.Shapes, Name: file})
	if err != nil {
		return answered(err)
	}
	defer live.Close()
	return answered(answer(live))
}

// openRecorded looks in the daemon's audit folder and in a local one, and also returns the run's workflow.
func openRecorded(command *cobra.Command, id, local string) (_ *explain.Run, name string, _ error) {
	settings, err := config.Load(command.Flags())
	if err != nil {
		return nil, "", exit{exitInvalid, err}
	}
	recording, err := record.Open(id, settings.Audit, local)
	if err != nil {
		return nil, "", answered(err)
	}
	past, err := explain.New(command.Context(), recording, 0)
	return past, recording.Workflow, answered(err)
}

func printProblem(problem string) {
	if problem != "" {
		fmt.Println("\n" + logline.Printable(problem))
	}
}

func answered(err error) error {
	switch {
	case err == nil || errors.As(err, new(exit)):
		return err
	case errors.As(err, new(explain.Mistake)), errors.Is(err, record.ErrNotRecorded):
		return exit{exitInvalid, err}
	}
	return exit{exitFailed, err}
}
