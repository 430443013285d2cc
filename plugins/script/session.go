package script

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync/atomic"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// session is one run of a script.
type session struct {
	ctx     context.Context
	op      sdk.Op
	program *program
	vm      *goja.Runtime
	steps   atomic.Uint64

	stringify, parse goja.Callable
	rejected         []*goja.Promise // those that nothing has handled
	logged           int
	aborted          error

	provenance provenance
	output     *output
	rowSet     *jsTable

	// While row() is running: its input, and what it has raised.
	current   *row
	rowNumber int64
	raised    []table.Exception
	// What run() has raised, by the row that it named.
	raisedOn map[*goja.Object][]table.Exception
}

func newSession(ctx context.Context, op sdk.Op, p *program) *session {
	s := &session{ctx: ctx, op: op, program: p, vm: goja.New(), raisedOn: map[*goja.Object][]table.Exception{}}
	s.vm.SetParserOptions(parser.WithDisableSourceMaps) // or eval could read a file
	s.vm.SetMaxCallStackSize(maxCallDepth)
	s.vm.SetPromiseRejectionTracker(s.trackRejection)
	json := s.vm.Get("JSON").ToObject(s.vm)
	s.stringify, _ = goja.AssertFunction(json.Get("stringify"))
	s.parse, _ = goja.AssertFunction(json.Get("parse"))
	s.provenance.columns = map[string]*columnHistory{}
	s.output = newOutput(s)
	return s
}

func (s *session) run() error {
	defer s.output.collector.Close()
	rows, err := s.op.Rows(s.ctx)
	if err != nil {
		return err
	}
	s.rowSet = s.newTable("ctx.rows", func() (table.Reader, error) { return rows, nil })
	jsContext := s.installGlobals()
	s.enter()
	_, err = s.vm.RunProgram(s.program.Program)
	s.leave()
	if err != nil {
		return s.explain(err)
	}
	switch runAll, runEach := s.entryPoint("run"), s.entryPoint("row"); {
	case runAll != nil && runEach != nil:
		return sdk.Failf(codeScript, "the script defines both run and row; keep one, and rename the other")
	case runAll != nil:
		s.provenance.keepsAll = true
		err = s.runWhole(runAll, jsContext)
	case runEach != nil:
		err = s.runRows(runEach, jsContext, rows)
	default:
		return sdk.Failf(codeScript, noEntryPoint)
	}
	if err != nil {
		return err
	}
	return s.output.finish(rows.Schema())
}

func (s *session) entryPoint(name string) goja.Callable {
	for _, holder := range []string{exportsName, declaredName} {
		if object, ok := s.vm.Get(holder).(*goja.Object); ok {
			if function, ok := goja.AssertFunction(object.Get(name)); ok {
				return function
			}
		}
	}
	return nil
}

func (s *session) runWhole(run goja.Callable, jsContext goja.Value) error {
	result, err := s.call(run, jsContext)
	if err != nil {
		return err
	}
	if goja.IsUndefined(result) {
		result = s.rowSet.object
	}
	return s.protect(func() error {
		if !isArray(result) {
			return s.failure("run() must return a list of rows, or nothing to keep ctx.rows, but it returned "+s.describe(result), nil)
		}
		return s.output.addAll(result.(*goja.Object))
	})
}

func (s *session) runRows(each goja.Callable, jsContext goja.Value, rows table.Reader) error {
	if s.program.mayReadRowSet() {
		whole, err := table.ReadAll(rows)
		if err != nil {
			return err
		}
		s.rowSet.open = func() (table.Reader, error) { return table.NewReader(whole.Schema(), whole), nil }
		rows = table.NewReader(whole.Schema(), whole)
	} else {
		s.rowSet.open = func() (table.Reader, error) {
			return nil, sdk.Failf(codeScript, "row() streams its rows, unless the script spells out ctx.rows")
		}
	}
	columns := s.newColumnSet(rows.Schema())
	arguments := []goja.Value{nil, jsContext}
	defer func() { s.current = nil }()
	return table.Each(rows, func(batch *table.Batch) error {
		from := &rowSource{columns, batch}
		for i := range batch.Len() {
			s.current, s.rowNumber, s.raised = s.newRow(from, i), s.rowNumber+1, nil
			arguments[0] = s.current.object
			result, err := s.call(each, arguments...)
			if err == nil {
				err = s.emit(result)
			}
			if err != nil {
				return err
			}
		}
		return s.output.flush()
	})
}

// emit takes what row() returned.
func (s *session) emit(result goja.Value) error {
	if goja.IsNull(result) {
		return nil
	}
	if goja.IsUndefined(result) {
		result = s.current.object
	}
	if result == goja.Value(s.current.object) && s.current.holdsNoObject() {
		return s.output.add(result) // no script can run in this, which spares the usual case the cost of protect
	}
	return s.protect(func() error {
		if isArray(result) {
			return s.output.addAll(result.(*goja.Object))
		}
		return s.output.add(result)
	})
}

// protect runs Go code that may call back into the script, through a getter or a toJSON.
func (s *session) protect(do func() error) (err error) {
	wrapped, _ := goja.AssertFunction(s.vm.ToValue(func(goja.FunctionCall) goja.Value {
		err = do()
		return nil
	}))
	s.enter()
	defer s.leave()
	if _, thrown := wrapped(nil); thrown != nil {
		return s.explain(thrown)
	}
	return s.explain(err)
}

// call runs an entry point, and settles its promise if it is async.
func (s *session) call(function goja.Callable, arguments ...goja.Value) (goja.Value, error) {
	s.enter()
	result, err := function(goja.Undefined(), arguments...)
	s.leave()
	switch {
	case err != nil:
		return nil, s.explain(err)
	case len(s.rejected) > 0:
		return nil, s.rejection(s.rejected[0].Result())
	}
	object, ok := result.(*goja.Object)
	if !ok || object.ExportType() != promiseType {
		return result, nil
	}
	switch promise := object.Export().(*goja.Promise); promise.State() {
	case goja.PromiseStatePending:
		return nil, s.failure("the script awaits a promise that never settles; a script has no timers, files or network to wait for", nil)
	case goja.PromiseStateRejected:
		return nil, s.rejection(promise.Result())
	default:
		return promise.Result(), nil
	}
}

// trackRejection makes sure that an error in an async callback that nothing awaits still fails the node.
func (s *session) trackRejection(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
	if operation == goja.PromiseRejectionReject {
		s.rejected = append(s.rejected, promise)
		return
	}
	for i := len(s.rejected) - 1; i >= 0; i-- {
		if s.rejected[i] == promise {
			s.rejected = append(s.rejected[:i], s.rejected[i+1:]...)
			return
		}
	}
}

var stackLine = regexp.MustCompile(`[ (]` + bundleName + `:(\d+):(\d+)`)

// rejection finds the lines in the error's stack property, as a promise keeps nothing else of them.
func (s *session) rejection(reason goja.Value) error {
	var stack []position
	if object, ok := reason.(*goja.Object); ok {
		for _, found := range stackLine.FindAllStringSubmatch(fmt.Sprint(object.Get("stack")), -1) {
			line, _ := strconv.Atoi(found[1])
			column, _ := strconv.Atoi(found[2])
			stack = append(stack, s.program.locate(line, column)...)
		}
	}
	if s.aborted != nil {
		return s.stoppedBy(s.aborted, stack)
	}
	return s.program.failure(codeScript, s.failure(s.describe(reason), nil).Error(), stack)
}

// throw raises an error in the script, which it may catch.
func (s *session) throw(format string, args ...any) {
	panic(s.vm.NewTypeError("%s", fmt.Sprintf(format, args...)))
}

// abort ends the script with an error that it cannot catch.
func (s *session) abort(err error) {
	s.aborted = err
	s.vm.Interrupt(err)
	panic(s.vm.NewGoError(errors.New(err.Error())))
}
