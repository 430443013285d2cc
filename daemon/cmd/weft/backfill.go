package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/workflow"
)

// backfill runs a workflow for each of its scheduled times in a range.
type backfill struct {
	flags                    workflowFlags
	memory                   memoryFlag
	from, to                 string
	queue, keepGoing, asJSON bool

	path    string
	text    []byte
	options workflow.Options
	times   []time.Time
	since   time.Time // the scheduled time before the first
}

func backfillCommand() *cobra.Command {
	var b backfill
	command := &cobra.Command{
		Use:   "backfill FILE --from TIME --to TIME",
		Short: "Run a workflow for each of its scheduled times in a range, in order",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := b.plan(command, args[0]); err != nil {
				return err
			}
			if b.queue {
				return withClient(command, b.asJSON, func(c client) error { return b.handOver(command.Context(), c) })
			}
			return b.runHere(command.Context())
		},
	}
	b.flags.addParams(command)
	b.flags.addFolders(command)
	b.memory.add(command)
	config.AddFlags(command.Flags(), "data", "store")
	command.Flags().StringVar(&b.from, "from", "", "the first `TIME` or date of the range")
	command.Flags().StringVar(&b.to, "to", "", "the last `TIME` of the range; a date counts to its end")
	command.Flags().BoolVar(&b.queue, "queue", false, "have the daemon make the runs, and keep them in its history")
	command.Flags().BoolVar(&b.keepGoing, "keep-going", false, "go on after a run that fails")
	command.Flags().BoolVar(&b.asJSON, "json", false, "print the runs as JSON")
	return command
}

func (b *backfill) plan(command *cobra.Command, path string) (err error) {
	if b.from == "" || b.to == "" {
		return errors.New("a backfill needs both --from and --to")
	}
	if b.options, err = b.flags.options(command, newLog(time.TimeOnly)); err != nil {
		return err
	}
	// The times and every run come from the same text, even if the file is edited meanwhile.
	if b.text, err = readWorkflow(path); err != nil {
		return err
	}
	w, times, err := loadScheduled(path, b.text, b.options)
	if err != nil {
		return err
	}
	if b.times, err = service.TimesBetween(times, w.Run.ScheduledAt.Location(), b.from, b.to); err != nil {
		return err
	}
	b.path, b.since = path, times.Previous(b.times[0])
	return nil
}

func (b *backfill) handOver(ctx context.Context, c client) error {
	name := cmp.Or(workflow.NameIn(c.settings.Workflows, b.path), workflow.Name(b.path))
	runs, err := c.Backfill(ctx, name, b.text, b.options.Params, b.since, b.times)
	if err != nil {
		return err
	}
	if err := c.warnIfUnserved(ctx); err != nil {
		return err
	}
	return c.print(runs, fmt.Sprintf("queued %d runs; weft runs --workflow %s lists them", len(runs), name))
}

type backfilled struct {
	ScheduledAt time.Time `json:"scheduledAt"`
	*engine.Report
}

func (b *backfill) runHere(ctx context.Context) (failure error) {
	prepareToRun()
	reports, since := []backfilled{}, b.since
	for _, at := range b.times {
		options := b.options
		options.RunID, options.StartedAt, options.ScheduledAt, options.LastSuccessAt, since = workflow.NewRunID(), time.Now(), at, since, at
		local := newLocal(b.path, options, b.memory.size)
		local.Fresh, local.Backfills, local.Show = true, true, printIfMistaken
		report, err := local.RunText(ctx, b.text)
		if errors.Is(err, service.ErrMistakes) {
			report = &engine.Report{ID: options.RunID, Workflow: workflow.Name(b.path), Status: engine.Failed}
		} else if err != nil {
			return exitFor(ctx, err)
		}
		reports = append(reports, backfilled{at, report})
		if !b.asJSON {
			fmt.Printf("%s  %s in %s\n", at.Format(time.RFC3339), report.Status, shortDuration(time.Duration(report.Duration)))
		}
		if report.Status == engine.Succeeded {
			continue
		}
		failure = exit{status: exitFailed}
		if !b.keepGoing || ctx.Err() != nil {
			failure = exit{exitFailed, fmt.Errorf("stopped at a run that failed; go on with --from %s", at.Format(time.RFC3339))}
			break
		}
	}
	if b.asJSON {
		return errors.Join(printJSON(reports), failure)
	}
	return failure
}

// printIfMistaken does not repeat, for each time, the warnings that were printed at the start.
func printIfMistaken(findings workflow.Findings) {
	if findings.HaveMistake() {
		printFindings(findings)
	}
}
