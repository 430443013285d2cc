package main

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/logline"
)

// quietStart keeps a short run from flickering.
const quietStart = time.Second

// progressDisplay keeps a line for each running node at the foot of a terminal. The log is written through it,
// and scrolls above those lines.
type progressDisplay struct {
	terminal  io.Writer
	started   time.Time
	nameWidth int

	mu   sync.Mutex
	bars *mpb.Progress // nil until the run has proved long
	// mpb prints the log only as it draws a line, so this one stays to the end.
	heading *mpb.Bar
	lines   map[string]*progressLine
}

type progressLine struct {
	bar  *mpb.Bar
	text atomic.Pointer[string]
	rows int64
	at   time.Time
	rate float64
}

func newProgressDisplay(terminal io.Writer, w *workflow.Workflow) *progressDisplay {
	d := &progressDisplay{terminal: terminal, started: time.Now(), lines: map[string]*progressLine{}}
	for _, node := range w.Nodes {
		d.nameWidth = max(d.nameWidth, utf8.RuneCountInString(node.ID))
	}
	return d
}

func (d *progressDisplay) Write(text []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bars == nil {
		return d.terminal.Write(text)
	}
	return d.bars.Write(text)
}

func (d *progressDisplay) show(begun []engine.Progress) {
	if time.Since(d.started) < quietStart {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bars == nil {
		d.bars = mpb.New(mpb.WithOutput(d.terminal), mpb.WithAutoRefresh())
		d.heading = d.addLine(func() string { return "running for " + time.Since(d.started).Round(time.Second).String() })
	}
	ended := d.lines
	d.lines = map[string]*progressLine{}
	for _, node := range begun {
		if node.Status != engine.Running {
			continue
		}
		line := ended[node.Node]
		delete(ended, node.Node)
		if line == nil {
			line = &progressLine{at: d.started}
		}
		line.text.Store(new(fmt.Sprintf("%-*s  %s", d.nameWidth, logline.Printable(node.Node), line.update(node, time.Now()))))
		d.lines[node.Node] = line
		if line.bar == nil {
			line.bar = d.addLine(func() string { return *line.text.Load() })
		}
	}
	for _, line := range ended {
		line.bar.Abort(true)
	}
}

func (d *progressDisplay) addLine(text func() string) *mpb.Bar {
	return d.bars.New(0, mpb.NopStyle(), mpb.PrependDecorators(decor.Any(func(decor.Statistics) string { return text() })))
}

func (l *progressLine) update(node engine.Progress, now time.Time) string {
	rows := max(node.RowsIn, node.RowsOut)
	if since := now.Sub(l.at); since >= time.Second {
		l.rate, l.rows, l.at = float64(rows-l.rows)/since.Seconds(), rows, now
	}
	text := fmt.Sprintf("%11d rows in  %11d out  %10.0f rows/s", node.RowsIn, node.RowsOut, l.rate)
	if node.Share != nil {
		text += fmt.Sprintf("  %3.0f%%", 100**node.Share)
	}
	return text
}

// close removes the lines.
func (d *progressDisplay) close() {
	if d.bars != nil {
		d.show(nil)
		d.heading.Abort(true)
		d.bars.Wait()
	}
}
