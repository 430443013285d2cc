package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/plan"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func evalCommand() *cobra.Command {
	var flags workflowFlags
	var tables []string
	command := &cobra.Command{
		Use:   "eval FORMULA",
		Short: "Try a formula: print an expression's value, or the rows that statements give",
		Long: "Try a formula. An expression prints its value as JSON, or one for each row if it reads the columns of the only table.\n" +
			"Statements run as a merge slot would, and print their rows as JSON lines.",
		Example: `  weft eval 'addMonths("2026-01-31", 1)'` + "\n" + `  weft eval 'filterRows(price > 10)' --table prices=prices.csv`,
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			log := logline.OnlyTrouble(newLog(time.TimeOnly))
			options, err := flags.options(command, log)
			if err != nil {
				return err
			}
			text, err := evalWorkflow(tables, options.Params)
			if err != nil {
				return err
			}
			return evaluate(command.Context(), args[0], text, options, log)
		},
	}
	flags.add(command)
	command.Flags().StringArrayVar(&tables, "table", nil, "load a named table, as `HANDLE=FILE`")
	return command
}

// evalWorkflow writes a workflow that loads the tables, and wires them into a node of the type "eval".
func evalWorkflow(tables []string, params map[string]string) (string, error) {
	quote := func(text string) string { return string(table.TextValue(text).AppendJSON(nil)) } // TOML reads JSON's texts
	var text strings.Builder
	for name := range params {
		fmt.Fprintf(&text, "params.%s = ''\n", quote(name))
	}
	wires := make([]string, len(tables))
	for i, named := range tables {
		handle, file, ok := strings.Cut(named, "=")
		if !ok {
			return "", fmt.Errorf("--table takes HANDLE=FILE, not %q", named)
		}
		fmt.Fprintf(&text, "nodes.%s = { type = 'load-file', path = %s }\n", quote(handle), quote(strings.ReplaceAll(file, "${", "$${")))
		wires[i] = quote(handle + " as " + handle)
	}
	fmt.Fprintf(&text, "nodes.'the formula' = { type = 'eval', from = [%s] }\n", strings.Join(wires, ", "))
	return text.String(), nil
}

func evaluate(ctx context.Context, source, workflowText string, options workflow.Options, log *slog.Logger) error {
	node := &evalNode{source: source, out: os.Stdout}
	options.Types = append(options.Types, sdk.NodeType{
		Spec: sdk.Spec{Type: "eval", Role: sdk.Transform, ReadsTables: true, RowsOptional: true},
		New:  func([]byte) (sdk.Node, error) { return node, nil },
	})
	w, findings := workflow.Load("--table", []byte(workflowText), options)
	if w == nil {
		return exit{exitInvalid, errors.New(findings[0].Message)}
	}
	if !node.compile(w.Nodes[len(w.Nodes)-1].Operations[0].Info) {
		return exit{status: exitInvalid}
	}
	if report := engine.Run(ctx, plan.New(w, plan.Options{}), engine.Options{Log: log}); report.Status == engine.Failed {
		return exit{status: exitFailed}
	}
	return nil
}
