package script

import (
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

const (
	maxLogLines     = 10_000
	maxLogLineBytes = 8 << 10
)

// installGlobals grants the script its only powers, and returns ctx.
func (s *session) installGlobals() *goja.Object {
	info := s.op.Info()
	s.set(s.vm.GlobalObject(), "console", s.object(map[string]any{
		"log": s.logger(slog.LevelInfo), "info": s.logger(slog.LevelInfo), "debug": s.logger(slog.LevelInfo),
		"warn": s.logger(slog.LevelWarn), "error": s.logger(slog.LevelError),
	}))
	s.hide(s.prototypeOf("BigInt"), "toJSON", func(call goja.FunctionCall) goja.Value { return s.digitsToJSON(call.This.String()) })
	params := s.vm.NewObject()
	for _, param := range info.Params {
		s.set(params, param.Name, s.give(param.Value, false))
	}
	return s.object(map[string]any{
		"rows": s.rowSet.object, "params": params, "raise": s.raise, "state": s.stateToJS(info.State),
		"tables": s.vm.NewDynamicObject(&namedTables{s, info.Handles(), map[string]*jsTable{}}),
		"run": s.object(map[string]any{
			"id": info.Run.ID, "workflow": info.Run.Workflow, "date": info.Run.ScheduledAt.Format(time.DateOnly),
			"scheduledAt": table.TimestampValue(info.Run.ScheduledAt).String(), "lastSuccessAt": table.TimestampValue(info.Run.LastSuccessAt).String(),
		}),
	})
}

func (s *session) object(fields map[string]any) *goja.Object {
	object := s.vm.NewObject()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		s.set(object, name, fields[name])
	}
	return object
}

// set is for plain objects of weft's own, which refuse no property.
func (s *session) set(object *goja.Object, name string, value any) {
	_ = object.DefineDataProperty(name, s.vm.ToValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

// hide is set for a property that for…in does not list, as a built-in's are.
func (s *session) hide(object *goja.Object, name string, value any) {
	_ = object.DefineDataProperty(name, s.vm.ToValue(value), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

func (s *session) global(name string) *goja.Object { return s.vm.Get(name).ToObject(s.vm) }

func (s *session) prototypeOf(class string) *goja.Object {
	return s.global(class).Get("prototype").ToObject(s.vm)
}

// vet puts a check, which may throw, before a built-in method.
func (s *session) vet(holder *goja.Object, name string, check func(goja.FunctionCall)) {
	original := holder.Get(name).Export().(func(goja.FunctionCall) goja.Value)
	s.hide(holder, name, func(call goja.FunctionCall) goja.Value {
		check(call)
		return original(call)
	})
}

func (s *session) raise(call goja.FunctionCall) goja.Value {
	level, ok := table.ParseLevel(call.Argument(0).String())
	if !ok || goja.IsUndefined(call.Argument(1)) {
		s.throw(`ctx.raise takes a level ("info", "warning" or "error") and a message`)
	}
	exception := s.op.Raise(level, s.describe(call.Argument(1)))
	if s.current != nil {
		s.raised = append(s.raised, exception)
	} else if on, ok := call.Argument(2).(*goja.Object); ok {
		s.raisedOn[on] = append(s.raisedOn[on], exception)
	}
	return goja.Undefined()
}

func (s *session) logger(level slog.Level) func(goja.FunctionCall) goja.Value {
	return func(call goja.FunctionCall) goja.Value {
		logged := s.logged.Add(1)
		if logged == maxLogLines+1 {
			s.op.Log().Warn("the script has logged 10,000 lines; the rest are left out")
		}
		if logged > maxLogLines {
			return goja.Undefined()
		}
		parts := make([]string, len(call.Arguments))
		for i, argument := range call.Arguments {
			parts[i] = s.describe(argument)
		}
		s.op.Log().Log(s.ctx, level, strings.Join(parts, " "))
		return goja.Undefined()
	}
}

// describe words any value for a person, even one whose own conversion to text throws.
func (s *session) describe(value goja.Value) string {
	return excerpt.Cut(s.describeWhole(value), maxLogLineBytes)
}

func (s *session) describeWhole(value goja.Value) string {
	text := "an object"
	_ = s.vm.Try(func() {
		if object, ok := value.(*goja.Object); ok && notPlain(object) == nil {
			if json, err := s.stringify(nil, value); err == nil && !goja.IsUndefined(json) {
				value = json
			}
		}
		text = value.String()
	})
	return text
}

// namedTables is ctx.tables. A wire is read only once its table is used.
type namedTables struct {
	s       *session
	handles []string
	tables  map[string]*jsTable
}

func (n *namedTables) Get(handle string) goja.Value {
	if known := n.tables[handle]; known != nil {
		return known.object
	}
	if !n.Has(handle) {
		if !n.s.isProbe(handle) {
			n.s.throw("there is no table %q; %s", handle, suggest.Hint(handle, "its tables", n.handles))
		}
		return nil
	}
	n.tables[handle] = n.s.newTable("ctx.tables."+handle, func() (*sharedTable, error) { return n.s.namedTable(handle) })
	return n.tables[handle].object
}

func (n *namedTables) Has(handle string) bool    { return slices.Contains(n.handles, handle) }
func (n *namedTables) Keys() []string            { return n.handles }
func (*namedTables) Set(string, goja.Value) bool { return false }
func (*namedTables) Delete(string) bool          { return false }

// isProbe reports whether JavaScript itself looks for that property on any object.
func (s *session) isProbe(name string) bool {
	return name == "then" || name == "toJSON" || name == "__proto__" || s.vm.NewObject().Get(name) != nil
}
