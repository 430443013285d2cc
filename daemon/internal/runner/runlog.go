package runner

import (
	"log/slog"
	"slices"
	"sync"

	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/internal/logline"
)

const (
	mostLogBytes = 1 << 20
	// roomForErrors is kept beyond that, since the last error is what a flooded log is read for.
	roomForErrors = 128 << 10
	lineOverhead  = 80
)

// runLog holds an attempt's lines until the store has them, and keeps a flood from filling the disk.
type runLog struct {
	mu       sync.Mutex
	unstored []store.LogLine
	bytes    int
	full     bool
}

// add reports whether the line was kept.
func (l *runLog) add(line logline.Line) bool {
	line = store.ShortenLine(line)
	size := lineOverhead + len(line.Message)
	for _, attribute := range line.Attributes {
		size += len(attribute.Key) + len(attribute.Value)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.full && l.bytes+size > mostLogBytes {
		notice := logline.Line{Time: line.Time, Level: slog.LevelWarn, Message: "this attempt's log has reached 1 MiB, so only errors are kept from here on"}
		l.full, l.unstored = true, append(l.unstored, store.NewLogLine(notice))
	}
	if l.full && (line.Level < slog.LevelError || l.bytes+size > mostLogBytes+roomForErrors) {
		return false
	}
	l.bytes, l.unstored = l.bytes+size, append(l.unstored, store.NewLogLine(line))
	return true
}

func (l *runLog) pending() []store.LogLine {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.unstored)
}

func (l *runLog) stored(count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unstored = slices.Delete(l.unstored, 0, count)
}
