package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
)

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

// ask asks about a past run, or else runs the workflow with every effect off.
func ask[A any](command *cobra.Command, f *questionFlags, file string, q question.Question[A]) (none A, _ error) {
	log := logline.OnlyTrouble(newLog(time.TimeOnly))
	options, err := f.options(command, log)
	if err != nil {
		return none, err
	}
	local, about := newLocal(file, options, f.memory.size), service.Subject{Workflow: workflow.Name(file), Input: f.input(options)}
	local.Log, local.Fresh = log, !f.remembers()
	if f.run != "" {
		about.Runs = []string{f.run}
	}
	return askAbout(command, local, about, q)
}

// askAbout reads the daemon's config only to find its recordings.
func askAbout[A any](command *cobra.Command, local service.Local, about service.Subject, q question.Question[A]) (answer A, err error) {
	var settings config.Config
	if len(about.Runs) > 0 {
		if settings, err = config.Load(command.Flags()); err != nil {
			return answer, exit{exitInvalid, err}
		}
	}
	prepareToRun()
	answer, err = service.AskHere(command.Context(), local, about, settings.Recordings, q)
	return answer, exitFor(command.Context(), err)
}

func printProblem(problem string) {
	if problem != "" {
		fmt.Println("\n" + logline.Printable(problem))
	}
}
