package script

import (
	"cmp"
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

// session is one JavaScript runtime with the script loaded. One goroutine uses it at a time.
type session struct {
	*job
	vm    *goja.Runtime
	steps atomic.Uint64

	runAll, runEach goja.Callable // one of them is set
	within          goja.Callable // calls its argument from JavaScript; nil if the script may have promises to settle
	jsContext       *goja.Object
	reused          *row       // stands for each of those rows in turn, if the script cannot keep one
	columns         *columnSet // of the rows that stream through runEach

	stringify, parse, rawJSON goja.Callable
	writesCell                bool            // stringify is making a json cell, and not a text for the script
	rejected                  []*goja.Promise // those that nothing has handled
	aborted                   error

	sites  map[goja.StackFrame]site
	frames [1]goja.StackFrame // room for the top of the call stack

	converted    commonValues
	given        givenNumbers
	longDecimals longDecimals
	output       *output
	rowSet       *jsTable

	// While row() is running: its input, and what it has raised.
	current   *row
	rowNumber int64
	raised    []table.Exception
	// What run() has raised, by the row that it named.
	raisedOn map[*goja.Object][]table.Exception
}

// newSession runs the script's top level.
func (j *job) newSession() (*session, error) {
	s := &session{job: j, vm: goja.New(), raisedOn: map[*goja.Object][]table.Exception{}, sites: map[goja.StackFrame]site{}}
	s.given = givenNumbers{map[float64]bool{}, map[float64]bool{}, map[float64]bool{}}
	s.vm.SetParserOptions(parser.WithDisableSourceMaps) // or eval could read a file
	s.vm.SetMaxCallStackSize(maxCallDepth)
	s.vm.SetPromiseRejectionTracker(s.trackRejection)
	s.refuseGiantAllocations(j.memory)
	if err := s.refuseGiantBigInts(); err != nil {
		return nil, err
	}
	s.refuseLocales()
	s.installLongDecimals()
	s.offerCopies()
	json := s.vm.Get("JSON").ToObject(s.vm)
	s.stringify, _ = goja.AssertFunction(json.Get("stringify"))
	s.parse, _ = goja.AssertFunction(json.Get("parse"))
	s.rawJSON, _ = goja.AssertFunction(json.Get("rawJSON"))
	s.output = newOutput(s)
	s.rowSet = s.newTable("ctx.rows", j.wholeRowSet)
	s.jsContext = s.installGlobals()
	j.enrol(s)

	s.enter()
	_, err := s.vm.RunProgram(s.program.Program)
	s.leave()
	if err != nil {
		return nil, s.explain(err)
	}
	each := s.entryPoint("row")
	s.runAll, _ = goja.AssertFunction(s.entryPoint("run"))
	s.runEach, _ = goja.AssertFunction(each)
	switch {
	case s.runAll != nil && s.runEach != nil:
		return nil, sdk.Failf(codeScript, "the script defines both run and row; keep one, and rename the other")
	case s.runAll == nil && s.runEach == nil:
		return nil, sdk.Failf(codeScript, noEntryPoint)
	case s.runEach != nil && onlyUsesCells(s.describeWhole(each), s.isProbe):
		s.reused = new(row)
		s.reused.object = s.vm.NewDynamicObject(s.reused)
		_ = s.reused.object.SetPrototype(nil) // nothing inherited is used, and each new column would be looked for there
	}
	if s.runEach != nil && !s.program.mayPromise() {
		within, err := s.vm.RunString("f => { f() }")
		if err != nil {
			return nil, s.explain(err)
		}
		s.within, _ = goja.AssertFunction(within)
	}
	return s, nil
}

func (s *session) entryPoint(name string) goja.Value {
	for _, holder := range []string{exportsName, declaredName} {
		if object, ok := s.vm.Get(holder).(*goja.Object); ok {
			if _, ok := goja.AssertFunction(object.Get(name)); ok {
				return object.Get(name)
			}
		}
	}
	return nil
}

func (s *session) runWhole() error {
	result, err := s.call(s.runAll, s.jsContext)
	if err != nil {
		return err
	}
	if goja.IsUndefined(result) {
		result = s.jsContext.Get("rows") // the script may have put another list there
	}
	return s.protect(func() error {
		if !isArray(result) {
			return s.failure("run() must return a list of rows, or nothing to keep ctx.rows, but it returned "+s.describe(result), nil)
		}
		if err := s.output.addAll(result.(*goja.Object)); err != nil {
			return err
		}
		return s.output.flush()
	})
}

// runRows calls row() for a batch that has rowsBefore rows before it.
func (s *session) runRows(batch *table.Batch, rowsBefore int64) (err error) {
	if s.within == nil {
		return s.eachRow(batch, rowsBefore)
	}
	// After each outermost call goja settles promises and throws its stack away, which is a tenth of a short row().
	_, thrown := s.call(s.within, s.vm.ToValue(func(goja.FunctionCall) goja.Value {
		s.leave()
		defer s.enter()
		err = s.eachRow(batch, rowsBefore)
		return nil
	}))
	return cmp.Or(err, thrown)
}

func (s *session) eachRow(batch *table.Batch, rowsBefore int64) error {
	if s.columns == nil {
		s.columns = s.newColumnSet(batch.Schema())
	}
	from, arguments := &rowSource{columnSet: s.columns, batch: batch}, []goja.Value{nil, s.jsContext}
	for i := range batch.Len() {
		s.current = s.reused
		if s.reused == nil {
			s.current = from.newRow(i)
		} else {
			s.reused.source, s.reused.index, s.reused.changes = from, i, s.reused.changes[:0]
		}
		s.rowNumber, s.raised = rowsBefore+int64(i)+1, nil
		arguments[0] = s.current.object
		result, err := s.call(s.runEach, arguments...)
		if err == nil {
			err = s.emit(result)
		}
		if err != nil {
			return err
		}
	}
	s.current = nil
	return s.output.flush()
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
		return s.output.addRow(s.current.object, s.current) // no script can run in this, so it needs no protect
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
