package store

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/internal/logline"
)

// LogLine is one entry of a run's log.
type LogLine struct {
	Time       time.Time         `json:"time"`
	Level      string            `json:"level" enum:"INFO,WARN,ERROR"`
	Message    string            `json:"message"`
	Attributes map[string]string `json:"attributes,omitempty"`
}

// NewLogLine gives a line its stored form.
func NewLogLine(line logline.Line) LogLine {
	// A plugin may log at any level between the named ones.
	const step = slog.LevelWarn - slog.LevelInfo
	stored := LogLine{Time: line.Time.UTC(), Level: min(line.Level/step*step, slog.LevelError).String(), Message: line.Message}
	if len(line.Attributes) > 0 {
		stored.Attributes = map[string]string{}
	}
	for _, attribute := range line.Attributes {
		stored.Attributes[attribute.Key] = attribute.Value
	}
	return stored
}

// Log returns a run's log so far.
func (s *Store) Log(ctx context.Context, run Run) ([]LogLine, error) {
	lines, _, err := s.logAfter(ctx, run, 0)
	return lines, err
}

func (s *Store) logAfter(ctx context.Context, run Run, position int64) (_ []LogLine, next int64, _ error) {
	groups, err := list(ctx, s.session, `SELECT seq, lines FROM logs WHERE run = $1 AND seq > $2 ORDER BY seq`, []any{run.seq, position},
		func(lines *[]LogLine) []any { return []any{&position, decoded{lines}} })
	all := []LogLine{}
	for _, lines := range groups {
		all = append(all, lines...)
	}
	return all, position, err
}

func (tx *transaction) appendLog(ctx context.Context, run Run, lines ...LogLine) error {
	if len(lines) == 0 {
		return nil
	}
	text := encode(lines)
	if err := tx.exec(ctx, `UPDATE runs SET bytes = bytes + $2 WHERE seq = $1`, run.seq, len(text)); err != nil {
		return err
	}
	return tx.exec(ctx, `INSERT INTO logs (run, lines) VALUES ($1, $2)`, run.seq, text)
}

// note adds a line of the store's own to a run's log.
func (tx *transaction) note(ctx context.Context, run Run, level slog.Level, message string) error {
	return tx.appendLog(ctx, run, NewLogLine(logline.Line{Time: time.Now(), Level: level, Message: message}))
}

const mostTextBytes = 16 << 10

// Shorten cuts a message to what the history keeps of one.
func Shorten(text string) string { return excerpt.Cut(text, mostTextBytes) }

// ShortenLine cuts each text of a line.
func ShortenLine(line logline.Line) logline.Line {
	line.Message, line.Attributes = Shorten(line.Message), slices.Clone(line.Attributes)
	for i, attribute := range line.Attributes {
		line.Attributes[i].Value = Shorten(attribute.Value)
	}
	return line
}
