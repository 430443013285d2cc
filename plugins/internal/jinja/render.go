package jinja

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	maxTextBytes = 64 << 20
	maxListItems = 10_000_000
	maxDepth     = 200     // of calls, and of values within values
	maxMemory    = 1 << 30 // beside the tables
	itemBytes    = 96      // about what an item of a list takes
	defaultLimit = time.Minute
)

// A rendering ends early by a panic with one of these, which no template can catch.
type (
	mistake    struct{ code, message string }
	unreadable struct{ error }
)

func fail(format string, args ...any) { panic(mistake{codeTemplate, fmt.Sprintf(format, args...)}) }

func limitText(size int) {
	if size > maxTextBytes {
		panic(mistake{codeTooLarge, fmt.Sprintf("the template makes a text of more than %s", sdk.ByteSize(maxTextBytes))})
	}
}

func limitList(items int) {
	if items > maxListItems {
		panic(mistake{codeTooLarge, "the template makes a list of more than 10,000,000 items"})
	}
}

func limitDepth(depth int) {
	if depth > maxDepth {
		fail("macros or values nest more than %d deep; does one refer to itself without end?", maxDepth)
	}
}

// scope holds the names that one block has set. There are few, so a list beats a map.
type scope struct {
	parent *scope
	names  []string
	values []value
}

func (s *scope) set(name string, v value) {
	for i, known := range s.names {
		if known == name {
			s.values[i] = v
			return
		}
	}
	s.names, s.values = append(s.names, name), append(s.values, v)
}

func (s *scope) get(name string) (value, bool) {
	for ; s != nil; s = s.parent {
		for i, known := range s.names {
			if known == name {
				return s.values[i], true
			}
		}
	}
	return nil, false
}

// renderer runs a program, once or for each row, within the limits.
type renderer struct {
	ctx       context.Context
	op        sdk.Op
	program   *program
	globals   *scope
	rowNumber int64

	out    []byte
	at     *tokens.Token // what is being worked on
	escape bool
	depth  int
	caller value // for the macro that a call block is about to call

	started    time.Time
	waited     time.Duration // on wires
	work       int           // since the limits were last looked at
	tableBytes int
}

func newRenderer(ctx context.Context, op sdk.Op, p *program) *renderer {
	r := &renderer{ctx: ctx, op: op, program: p, globals: &scope{}}
	for name, f := range globalFunctions {
		r.globals.set(name, f)
	}
	r.globals.set("inputs", &inputs{r, map[string]*list{}})
	r.globals.set("params", fromRecord(op.Info().Params))
	r.globals.set("run", fromRecord(runFields(op.Info().Run)))
	return r
}

// hold returns a table as a list of rows.
func (r *renderer) hold(whole *table.Batch) *list {
	rows, items := make([]row, whole.Len()), make([]value, whole.Len())
	for i := range rows {
		rows[i] = row{whole, i}
		items[i] = &rows[i]
	}
	r.tableBytes += whole.Size() + itemBytes*whole.Len()
	return &list{items: items, readOnly: true}
}

func (r *renderer) render(current *row) (text string, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unreadable:
			err = cause.error
		case mistake:
			err = r.failure(cause)
		default:
			err = r.failure(mistake{codeTemplate, fmt.Sprintf("the template could not go on: %v", cause)})
		}
	}()
	if current != nil {
		r.globals.set("row", current)
	}
	r.out, r.escape, r.started, r.waited = r.out[:0], r.program.escape, time.Now(), 0
	r.program.body(r, &scope{parent: r.globals})
	return strings.ToValidUTF8(string(r.out), "\uFFFD"), nil
}

func (r *renderer) failure(cause mistake) error {
	where := fmt.Sprintf("line %d of the template", r.at.Line)
	if r.rowNumber > 0 {
		where += fmt.Sprintf(", row %d", r.rowNumber)
	}
	return &sdk.Failure{Place: r.program.place(r.at), Code: cause.code, Message: where + ": " + cause.message}
}

func (r *renderer) write(text string) {
	limitText(len(r.out) + len(text))
	r.out = append(r.out, text...)
}

// capture returns what a body writes, in place of writing it.
func (r *renderer) capture(body statement, s *scope) value {
	start := len(r.out)
	r.depth++
	limitDepth(r.depth)
	body(r, s)
	r.depth--
	text := string(r.out[start:])
	r.out = r.out[:start]
	return r.made(r.finished(text))
}

// finished returns text whose values have been escaped already, if any were to be.
func (r *renderer) finished(text string) value {
	if r.escape {
		return markup(text)
	}
	return table.TextValue(text)
}

// made holds a new value to the limits.
func (r *renderer) made(v value) value {
	if l, ok := v.(*list); ok && !l.readOnly {
		limitList(len(l.items))
		r.spend(itemBytes * len(l.items))
	} else if text, ok := asText(v); ok {
		limitText(len(text))
		r.spend(len(text))
	}
	return v
}

// spend counts work as the bytes that it may have taken, and looks at the clock and the memory now and then.
func (r *renderer) spend(bytes int) {
	const betweenLooks = 1 << 20
	if r.work += bytes + itemBytes; r.work < betweenLooks {
		return
	}
	r.work = 0
	switch {
	case r.ctx.Err() != nil:
		// weft enforces the node's timeout, and adds this to its own message.
		panic(mistake{codeTimeout, "the template was stopped"})
	case time.Since(r.started)-r.waited > defaultLimit && r.op.Info().Timeout == 0:
		panic(mistake{codeTimeout, "one text took a minute to write, the default timeout; set timeout on the node to allow more"})
	case heapBytes() > maxMemory+maxMemory/4+r.tableBytes:
		runtime.GC()
		if heapBytes() > maxMemory+r.tableBytes {
			panic(mistake{codeTooLarge, fmt.Sprintf("the template's own values take more than %s", sdk.ByteSize(maxMemory))})
		}
	}
}

// heapBytes measures the process, which runs one template and nothing else.
func heapBytes() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
