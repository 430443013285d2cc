package script

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// job is one run of a script, in one session or, with parallel, in several.
type job struct {
	ctx      context.Context
	op       sdk.Op
	program  *program
	parallel bool
	memory   *memoryWatch
	logged   atomic.Int64

	wholeRowSet func() (*sharedTable, error)
	namedTables sync.Map // of func() (*sharedTable, error), by handle

	mu       sync.Mutex
	sessions []*session
	stop     error // set once they have been interrupted

	collector sdk.Collector
	hadValue  map[string]bool // by column; nil while there are no rows
}

func (j *job) run() error {
	defer j.collector.Close()
	rows, err := j.op.Rows(j.ctx)
	if err != nil {
		return err
	}
	j.wholeRowSet = sync.OnceValues(func() (*sharedTable, error) { return loadTable(rows, nil) })
	first, err := j.newSession()
	if err != nil {
		return err
	}
	if first.runAll != nil {
		first.output.sink = j.collect
		err = first.runWhole()
	} else {
		err = j.stream(first, rows)
	}
	if err != nil {
		return err
	}
	if err := j.saveState(); err != nil {
		return err
	}
	j.citeReads(rows.Schema())
	return j.emit(rows.Schema())
}

// citeReads names the columns that row() has read, and the tables that the script has.
func (j *job) citeReads(rowSet table.Schema) {
	if !j.op.Info().Traced {
		return
	}
	for at, field := range rowSet {
		if slices.ContainsFunc(j.enrolled(), func(s *session) bool { return s.columns != nil && s.columns.columns[at].read }) {
			sdk.CiteRead(j.op, sdk.ReadColumn, field.Name)
		}
	}
	for _, handle := range j.op.Info().Handles() {
		if _, isRead := j.namedTables.Load(handle); isRead {
			sdk.CiteRead(j.op, sdk.ReadTable, handle)
		}
	}
}

func (j *job) namedTable(handle string) (*sharedTable, error) {
	load, _ := j.namedTables.LoadOrStore(handle, sync.OnceValues(func() (*sharedTable, error) { return loadTable(j.op.Table(j.ctx, handle)) }))
	return load.(func() (*sharedTable, error))()
}

func (j *job) stream(first *session, rows table.Reader) error {
	if j.program.mayReadRowSet() {
		whole, err := j.wholeRowSet()
		if err != nil {
			return err
		}
		rows = table.NewReader(rows.Schema(), whole.rows)
	} else {
		j.wholeRowSet = func() (*sharedTable, error) {
			return nil, sdk.Failf(codeScript, "row() streams its rows, unless the script spells out ctx.rows")
		}
		first.rowSet.open = j.wholeRowSet
	}
	var before int64
	if j.parallel {
		return inorder.Run(j.ctx, func() inorder.Worker {
			w := &worker{job: j, session: first, rows: rows, count: &before}
			first = nil
			return w
		})
	}
	// The script sets the pace, so reading and collecting are left to other cores.
	collecting := newRelay(j.collect)
	first.output.sink = collecting.give
	running := newRelay(func(batch *table.Batch) error {
		before += int64(batch.Len())
		return first.runRows(batch, before-int64(batch.Len()))
	})
	readErr := table.Each(rows, running.give)
	return cmp.Or(running.finish(), collecting.finish(), readErr)
}

// worker runs row() on one batch at a time, in a session of its own.
type worker struct {
	job     *job
	session *session
	rows    table.Reader
	count   *int64

	batch   *table.Batch
	before  int64
	results []*table.Batch
}

func (w *worker) Take() (err error) {
	if w.batch, err = w.rows.Next(); err == nil {
		w.before, *w.count = *w.count, *w.count+int64(w.batch.Len())
	}
	return err
}

func (w *worker) Work() (err error) {
	if w.session == nil {
		if w.session, err = w.job.newSession(); err != nil {
			return err
		}
	}
	w.session.output.sink = func(batch *table.Batch) error {
		w.results = append(w.results, batch)
		return nil
	}
	return w.session.runRows(w.batch, w.before)
}

func (w *worker) Hand() error {
	results := table.NewReader(nil, w.results...)
	w.results = nil
	return table.Each(results, w.job.collect)
}

func (j *job) collect(batch *table.Batch) error {
	if j.hadValue == nil {
		j.hadValue = map[string]bool{}
	}
	for _, field := range batch.Schema() {
		j.hadValue[field.Name] = j.hadValue[field.Name] || field.Type != table.Null
	}
	return j.collector.Write(batch)
}

// emit gives a column of nothing but nulls the type that it came with. With no rows, the columns are the row set's.
func (j *job) emit(rowSet table.Schema) error {
	if j.hadValue == nil {
		j.collector.Declare(rowSet)
	}
	for _, field := range rowSet {
		if j.hadValue[field.Name] {
			j.collector.Declare(table.Schema{{Name: field.Name, Traits: table.Traits{Scale: field.Scale, StrayWord: field.StrayWord}}})
		}
	}
	for _, s := range j.enrolled() {
		for _, c := range s.output.listed {
			if !j.hadValue[c.name] {
				j.collector.Declare(table.Schema{{Name: c.name, Type: c.history.typ}})
			}
		}
	}
	return j.collector.Emit(j.ctx, j.op, sdk.Out)
}

func (j *job) enrol(s *session) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.sessions = append(j.sessions, s)
	if j.stop != nil {
		s.vm.Interrupt(j.stop)
	}
}

func (j *job) enrolled() []*session {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.sessions)
}

func (j *job) interrupt(stop error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stop = stop
	for _, s := range j.sessions {
		s.vm.Interrupt(stop)
	}
}
