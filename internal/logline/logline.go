// Package logline flattens slog records into plain lines, for code that forwards, stores or prints them.
package logline

import (
	"context"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Line is one entry of a log.
type Line struct {
	Time       time.Time
	Level      slog.Level
	Message    string
	Attributes []Attribute
}

// Attribute is a key and its value as text. The key of one in a group is GROUP.KEY.
type Attribute struct{ Key, Value string }

// NewLogger returns a logger that hands each line of level info or above to emit.
func NewLogger(emit func(Line)) *slog.Logger { return slog.New(handler{emit: emit}) }

// OnlyTrouble returns a logger that hands on warnings and errors, and drops the rest.
func OnlyTrouble(logger *slog.Logger) *slog.Logger {
	return NewLogger(func(line Line) {
		if line.Level >= slog.LevelWarn {
			line.Log(logger)
		}
	})
}

// Log writes the line to another logger.
func (l Line) Log(logger *slog.Logger) {
	attributes := make([]slog.Attr, len(l.Attributes))
	for i, attribute := range l.Attributes {
		attributes[i] = slog.String(attribute.Key, attribute.Value)
	}
	logger.LogAttrs(context.Background(), l.Level, l.Message, attributes...)
}

// String returns the message, followed by each attribute as key=value. The message's further lines are indented,
// and control characters are escaped, so that data can neither pass for an entry nor steer a terminal.
func (l Line) String() string {
	var text strings.Builder
	first, rest, _ := strings.Cut(strings.TrimRight(l.Message, "\n"), "\n")
	text.WriteString(Printable(first))
	for _, attribute := range l.Attributes {
		value := attribute.Value
		if value == "" || strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r == '"' || unicode.IsControl(r) }) {
			value = strconv.Quote(value)
		}
		text.WriteString(" " + Printable(attribute.Key) + "=" + value)
	}
	for line := range strings.Lines(rest) {
		text.WriteString("\n    " + Printable(strings.TrimRight(line, "\r\n")))
	}
	return text.String()
}

// Printable escapes the control characters in text, other than tabs.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) && r != '\t' {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

type handler struct {
	emit       func(Line)
	prefix     string
	attributes []Attribute
}

func (handler) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (h handler) Handle(_ context.Context, record slog.Record) error {
	attributes := slices.Clone(h.attributes)
	record.Attrs(func(attribute slog.Attr) bool {
		attributes = flatten(attributes, h.prefix, attribute)
		return true
	})
	h.emit(Line{Time: record.Time, Level: record.Level, Message: record.Message, Attributes: attributes})
	return nil
}

func (h handler) WithAttrs(attributes []slog.Attr) slog.Handler {
	h.attributes = flatten(slices.Clone(h.attributes), h.prefix, slog.GroupAttrs("", attributes...))
	return h
}

func (h handler) WithGroup(name string) slog.Handler {
	h.prefix += name + "."
	return h
}

func flatten(into []Attribute, prefix string, attribute slog.Attr) []Attribute {
	value := attribute.Value.Resolve()
	if value.Kind() != slog.KindGroup {
		return append(into, Attribute{Key: prefix + attribute.Key, Value: value.String()})
	}
	if attribute.Key != "" {
		prefix += attribute.Key + "."
	}
	for _, member := range value.Group() {
		into = flatten(into, prefix, member)
	}
	return into
}
