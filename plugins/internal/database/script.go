package database

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Script is statements that are to run in one transaction.
type Script struct {
	Statements []*Statement
	Permit     func() error // is asked before anything can be committed
}

// BindScript reads the setting statements. Each of its texts may hold several.
func (a Address) BindScript(texts []string, values table.Record) (script Script, problems []sdk.Problem) {
	for i, text := range texts {
		statements, own := a.bindEach(text, values, "statements", strconv.Itoa(i))
		script.Statements, problems = append(script.Statements, statements...), append(problems, own...)
	}
	for _, s := range script.Statements {
		problem := sdk.Problem{Place: s.place}
		switch {
		case s.controlsTransaction():
			problem.Message, problem.Hint = "weft begins and ends the transaction itself", "remove this statement"
		case len(script.Statements) > 1 && a.dialect.commitsAtOnce(s):
			problem.Message = "the database commits at this statement, so a failure could leave the others half done"
			problem.Hint = "give it a sql-exec node of its own"
		default:
			continue
		}
		problems = append(problems, problem)
	}
	return script, problems
}

func (s *Statement) controlsTransaction() bool {
	switch first, second := s.word(0), s.word(1); first {
	case "begin", "commit", "end", "abort", "xa":
		return true
	case "rollback":
		return second != "to" && s.word(2) != "to"
	case "start", "prepare":
		return second == "transaction"
	default:
		return first == "set" && slices.ContainsFunc(s.words, func(word string) bool { return strings.EqualFold(word, "autocommit") })
	}
}

// Execute returns how many rows the statements changed.
func (a Address) Execute(ctx context.Context, script Script) (changed int64, _ error) {
	// A procedure may commit too, and weft cannot see into it.
	early := slices.ContainsFunc(script.Statements, func(s *Statement) bool { return a.dialect.commitsAtOnce(s) || s.word(0) == "call" })
	err := a.transact(ctx, false, script.Permit, func(w session) error {
		err := w.begin(ctx, Target{})
		if err == nil && early {
			err = script.Permit()
		}
		for i := 0; i < len(script.Statements) && err == nil; i++ {
			var rows int64
			if rows, err = w.run(ctx, script.Statements[i]); err != nil && ctx.Err() == nil {
				err = &sdk.Failure{Place: script.Statements[i].place, Code: a.dialect.code(err), Message: fmt.Sprintf("statement %d: %v", i+1, err)}
			}
			changed += rows
		}
		return err
	})
	return changed, err
}
