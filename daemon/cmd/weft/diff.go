package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/question"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/suggest"
)

type diffFlags struct {
	questionFlags
	against, format string
	key             []string
	limit, row      uint32
	exitCode        bool
}

var diffFormats = []string{"text", "markdown", "json"}

func diffCommand() *cobra.Command {
	var f diffFlags
	command := &cobra.Command{
		Use:   "diff {FILE [NODE] --against OTHER | RUN RUN [NODE]}",
		Short: "Show what an edit would change in the outputs, or what changed between two audited runs, and why",
		Args:  cobra.RangeArgs(1, 3),
		RunE:  f.run,
	}
	f.workflowFlags.add(command)
	f.addFresh(command)
	f.memory.add(command)
	config.AddFlags(command.Flags(), "data", "audit")
	command.Flags().StringVar(&f.against, "against", "", "the earlier version: a file, or git:`REVISION`")
	command.Flags().StringSliceVar(&f.key, "key", nil, "the `COLUMN` that tells rows apart; repeat it for a key in parts")
	command.Flags().Uint32Var(&f.limit, "limit", 50, "how many rows of each kind to show")
	command.Flags().Uint32Var(&f.row, "row", 0, "show and explain only this row of the later table")
	command.Flags().StringVar(&f.format, "format", "text", "text, markdown or json")
	command.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&f.exitCode, "exit-code", false, "exit with 1 if anything differs")
	return command
}

func (f *diffFlags) run(command *cobra.Command, args []string) error {
	subjects := 2
	if f.against != "" {
		subjects = 1
	}
	switch {
	case len(args) < subjects || len(args) > subjects+1:
		return errors.New("give a workflow's file and --against, or the ids of two audited runs; a node may follow")
	case !slices.Contains(diffFormats, f.format):
		return fmt.Errorf("there is no format %q; %s", f.format, suggest.Hint(f.format, "the formats", diffFormats))
	}
	q := question.Changes{Node: strings.Join(args[subjects:], ""), Key: f.key, Limit: int(f.limit), Row: int(f.row)}
	changes, err := f.compare(command, args[:subjects], q)
	switch {
	case errors.Is(err, record.ErrNotRecorded):
		return exit{exitInvalid, fmt.Errorf("%w\nto compare what weft run recorded, go to the workflow's folder", err)}
	case err != nil:
		return err
	case (f.asJSON || f.format == "json") && len(args) == 3:
		err = printJSON(changes.Tables[0])
	case f.asJSON || f.format == "json":
		err = printJSON(changes)
	case f.format == "markdown":
		printMarkdown(changes)
	default:
		printChanges(changes, q.Node == "", f.against == "")
	}
	if err == nil && f.exitCode && slices.ContainsFunc(changes.Tables, explain.Diff.Differs) {
		return exit{status: exitFailed}
	}
	return err
}

func (f *diffFlags) compare(command *cobra.Command, subjects []string, q question.Changes) (explain.Changes, error) {
	if local, runs := (service.Local{Memory: f.memory.size}), (service.Subject{Runs: subjects}); f.against == "" && q.Node == "" {
		return askAbout(command, local, runs, q)
	} else if f.against == "" {
		diff, err := askAbout(command, local, runs, question.Diff(q))
		return explain.Changes{Tables: []explain.Diff{diff}}, err
	}
	log := logline.OnlyTrouble(newLog(time.TimeOnly))
	options, err := f.options(command, log)
	if err != nil {
		return explain.Changes{}, err
	}
	local := newLocal(subjects[0], options, f.memory.size)
	local.Log, local.Fresh = log, !f.remembers()
	prepareToRun()
	changes, err := local.Compare(command.Context(), f.against, q)
	return changes, exitFor(command.Context(), err)
}
