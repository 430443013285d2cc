// Package input holds what the readers of text formats share: a source of bytes that can be read again, the limits
// on what is in it, and failures that name its lines.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	vectorutf8 "github.com/segmentio/asm/utf8"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The limits on input.
const (
	MaxCellBytes = 64_000_000
	MaxRowBytes  = 256_000_000
	MaxColumns   = 20_000
	MaxDepth     = 500
)

// BOM may start a UTF-8 text.
const BOM = "\uFEFF"

// Source is UTF-8 text that can be read from its start any number of times.
type Source struct {
	Name string // for messages
	Open func() (io.ReadCloser, error)
	// IsDecoded means that a byte order mark or a setting has said what the encoding is.
	IsDecoded bool
	// LineOf, if set, gives the line of an offset in a text that was made from the file, and has other lines.
	LineOf func(offset int64) (int64, error)
}

// Text returns a source that is held in memory.
func Text(name, text string) Source {
	return Source{Name: name, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(charset.Text(text))), nil }}
}

// Changed returns the failure of a source whose bytes did not stay the same.
func (s Source) Changed() error {
	return sdk.Failf("io", "%s changed while it was being read; run again once it is complete", s.Name)
}

// Fault is a mistake at one place in a source.
type Fault struct {
	Offset  int64
	Message string
}

// Faultf returns a [Fault] with a formatted message.
func Faultf(offset int64, format string, args ...any) *Fault {
	return &Fault{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Error returns the message.
func (f *Fault) Error() string { return f.Message }

// NotUTF8 returns the fault of a byte that UTF-8 does not allow there.
func NotUTF8(offset int64, b byte) *Fault {
	return Faultf(offset, `the byte 0x%02X is not UTF-8; set encoding to the one that the file was saved in, such as "windows-1252" in Western Europe `+
		`and the Americas, or "windows-1250" in Central Europe`, b)
}

// LongCell returns the fault of a cell over [MaxCellBytes].
func LongCell(offset int64) *Fault {
	return Faultf(offset, "a cell is over the limit of %d MB; look for a quote that is not closed", MaxCellBytes/1_000_000)
}

// LongRow returns the fault of a row over [MaxRowBytes].
func LongRow(offset int64) *Fault {
	return Faultf(offset, "a row is over the limit of %d MB", MaxRowBytes/1_000_000)
}

// ManyColumns returns the fault of a table that is wider than [MaxColumns].
func ManyColumns(offset int64) *Fault {
	return Faultf(offset, "there are more columns than the limit of %d", MaxColumns)
}

// Locate turns a [Fault] into a failure that names the source and the line, and returns any other error as it is.
// Lines are counted only here, so that reading does not pay for them.
func (s Source) Locate(err error) error {
	fault, ok := errors.AsType[*Fault](err)
	if !ok {
		return err
	}
	line, err := s.LineAt(fault.Offset)
	if err != nil {
		return err
	}
	return s.FailAt(line, fault.Message)
}

// FailAt returns the failure of a mistake in a line.
func (s Source) FailAt(line int64, message string) error {
	failure := sdk.Failf("badInput", "%s, line %d: %s", s.Name, line, message)
	failure.Fields = table.Record{{Name: "file", Value: table.TextValue(s.Name)}, {Name: "line", Value: table.IntValue(line)}}
	return failure
}

// LineAt returns the number of the line that holds an offset.
func (s Source) LineAt(offset int64) (int64, error) {
	if s.LineOf != nil {
		return s.LineOf(offset)
	}
	text, err := s.Open()
	if err != nil {
		return 0, err
	}
	defer text.Close()
	lines := lineCounter{line: 1}
	_, err = io.Copy(&lines, io.LimitReader(text, offset))
	if _, again := errors.AsType[*Fault](err); again {
		return lines.line, nil
	}
	return lines.line, err
}

// CountLineEnds counts \n, \r and \r\n.
func CountLineEnds(text []byte) int64 {
	return int64(bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n")))
}

type lineCounter struct {
	line        int64
	afterReturn bool
}

func (c *lineCounter) Write(text []byte) (int, error) {
	c.line += CountLineEnds(text)
	if c.afterReturn && bytes.HasPrefix(text, []byte("\n")) {
		c.line--
	}
	c.afterReturn = bytes.HasSuffix(text, []byte("\r"))
	return len(text), nil
}

// Begin refuses a source that was just opened and is plainly not text. It returns all of any other.
func Begin(text io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(text, 16)
	peeked, err := buffered.Peek(8)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	head := string(peeked)
	startsWith := func(prefix string) bool { return strings.HasPrefix(head, prefix) }
	switch {
	case compressionOf(peeked) != "":
		return nil, Faultf(0, "the file is compressed twice; unpack it first")
	case startsWith("PK\x03\x04"), startsWith("\xd0\xcf\x11\xe0"), startsWith("PAR1\x15"):
		return nil, Faultf(0, "the file is a workbook, an archive or Parquet, not text; set format, or export it as CSV")
	case strings.Contains(head[:min(len(head), 2)], "\x00"):
		return nil, Faultf(0, `the file is binary, UTF-32, or UTF-16 without a byte order mark; set encoding to "utf-16le" or "utf-16be", or save it as UTF-8`)
	}
	return buffered, nil
}

// Fill appends size bytes of text to buffer, or fewer if the text ends.
func Fill(buffer []byte, text io.Reader, size int) (filled []byte, ended bool, err error) {
	buffer = slices.Grow(buffer, size)
	for goal := len(buffer) + size; len(buffer) < goal && err == nil; {
		var n int
		n, err = text.Read(buffer[len(buffer):goal])
		buffer = buffer[:len(buffer)+n]
	}
	if errors.Is(err, io.EOF) {
		return buffer, true, nil
	}
	return buffer, false, err
}

// FirstInvalid returns the position of the first byte of text that is not UTF-8, or -1.
func FirstInvalid(text []byte) int {
	if vectorutf8.Valid(text) {
		return -1
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

// Blob is a file in a binary format, which is read at any offset.
type Blob struct {
	Name string // for messages
	*io.SectionReader
}
