package script

import (
	"strconv"
	"sync"

	"github.com/dop251/goja"

	"github.com/weft/weft/sdk/table"
)

// sharedTable is a whole table and its indexes, which all the sessions of a job use.
type sharedTable struct {
	rows    *table.Batch
	mu      sync.Mutex
	indexes map[string]*table.Index
}

func loadTable(rows table.Reader, err error) (*sharedTable, error) {
	t := &sharedTable{indexes: map[string]*table.Index{}}
	if err == nil {
		t.rows, err = table.ReadAll(rows)
	}
	return t, err
}

func (t *sharedTable) index(name string, parts []*table.Column) *table.Index {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.indexes[name] == nil {
		t.indexes[name] = table.NewIndex(parts...)
	}
	return t.indexes[name]
}

// jsTable is a table as a script sees it: a read-only array of rows, which is loaded when it is first used.
type jsTable struct {
	s      *session
	name   string
	object *goja.Object
	open   func() (*sharedTable, error)

	source *rowSource
	rows   []*goja.Object // each made on first use, and then the same object, so that changes to it stay
	shared *sharedTable
}

func (s *session) newTable(name string, open func() (*sharedTable, error)) *jsTable {
	t := &jsTable{s: s, name: name, open: open}
	t.object = s.vm.NewDynamicArray(t)
	array := t.object.Prototype()
	findByCallback, _ := goja.AssertFunction(array.Get("find"))
	methods := s.vm.CreateObject(array)
	for name, method := range map[string]func(goja.FunctionCall) goja.Value{
		"rows":    func(goja.FunctionCall) goja.Value { return t.list(t.Len(), func(i int) int { return i }) },
		"findAll": t.findAll,
		"find": func(call goja.FunctionCall) goja.Value {
			if _, isCallback := goja.AssertFunction(call.Argument(0)); !isCallback {
				return t.find(call)
			}
			found, err := findByCallback(t.object, call.Arguments...)
			if err != nil {
				panic(err)
			}
			return found
		},
	} {
		s.hide(methods, name, method)
	}
	_ = t.object.SetPrototype(methods) // it cannot fail on objects that were just made
	return t
}

func (t *jsTable) load() *rowSource {
	if t.source != nil {
		return t.source
	}
	t.s.leave() // waiting on a wire is not the script's time
	defer t.s.enter()
	var err error
	if t.shared, err = t.open(); err != nil {
		t.s.abort(err)
	}
	whole := t.shared.rows
	t.source, t.rows = &rowSource{columnSet: t.s.newColumnSet(whole.Schema()), batch: whole}, make([]*goja.Object, whole.Len())
	return t.source
}

func (t *jsTable) Len() int { return t.load().batch.Len() }

func (t *jsTable) Get(i int) goja.Value {
	if i < 0 || i >= t.Len() {
		return nil
	}
	if t.rows[i] == nil {
		t.rows[i] = t.source.newRow(i).object
	}
	return t.rows[i]
}

func (t *jsTable) Set(int, goja.Value) bool { return t.SetLen(0) }

func (t *jsTable) SetLen(int) bool {
	t.s.throw("%s is read-only; %s.rows() gives a list of its rows that can be sorted or changed", t.name, t.name)
	return false
}

func (t *jsTable) list(n int, rowAt func(int) int) goja.Value {
	items := make([]any, n)
	for i := range items {
		items[i] = t.Get(rowAt(i))
	}
	return t.s.vm.NewArray(items...)
}

func (t *jsTable) find(call goja.FunctionCall) goja.Value {
	if rows := t.matches(call.Arguments); len(rows) > 0 {
		return t.Get(int(rows[0]))
	}
	return goja.Null()
}

func (t *jsTable) findAll(call goja.FunctionCall) goja.Value {
	rows := t.matches(call.Arguments)
	return t.list(len(rows), func(i int) int { return int(rows[i]) })
}

// matches looks up pairs of a column and a value.
func (t *jsTable) matches(pairs []goja.Value) []int32 {
	if len(pairs) == 0 || len(pairs)%2 == 1 {
		t.s.throw(`find and findAll take a column and a value, such as find("sku", row.sku), and maybe further pairs`)
	}
	source := t.load()
	var name []byte
	parts, probes := make([]*table.Column, len(pairs)/2), make([]*table.Column, len(pairs)/2)
	for i := range parts {
		at, err := source.schema.Lookup(pairs[2*i].String())
		if err != nil {
			t.s.throw("%s has %v", t.name, err)
		}
		name, parts[i] = append(strconv.AppendInt(name, int64(at), 10), ' '), source.batch.Column(at)
		probes[i] = table.Repeat(t.s.probe(pairs[2*i+1], parts[i].Type()), 1)
	}
	index := t.shared.index(string(name), parts)
	return index.Rows(index.Find(probes...)[0])
}
