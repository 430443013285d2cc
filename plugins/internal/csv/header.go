package csv

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// headerBytes is the size of the chunks in which the first lines are read.
const headerBytes = 32 << 10

// line is one of the first rows that are not empty.
type line struct {
	start, end int64
	written    string
	fields     []string
	values     int
}

// readHeader finds the names of the columns, and where the rows start.
func (f *file) readHeader(ch *chunk) error {
	text, err := f.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	rest, offset, err := input.Begin(text)
	if err != nil {
		return err
	}
	cut := newCutter(rest, offset, f.Delimiter, headerBytes)
	lines, err := firstLines(cut, ch)
	if len(lines) == 0 {
		if _, faulty := errors.AsType[*input.Fault](err); faulty && f.Assumed {
			// "a";"b" is no row of comma-separated values.
			written, _, _ := strings.Cut(string(ch.text[:min(len(ch.text), headerBytes)]), "\n")
			for _, other := range []byte(usualDelimiters) {
				if other != f.Delimiter && strings.Contains(written, `"`+string(other)) {
					return otherDelimiter(ch.offset, other)
				}
			}
		}
		return err
	}
	// A fault after the header is met again by the first pass.
	if _, faulty := errors.AsType[*input.Fault](err); err != nil && !faulty {
		return err
	}
	if err := f.checkDialect(lines); err != nil {
		return err
	}
	f.name(lines[0].fields)
	f.body = lines[0].end
	return nil
}

// firstLines returns the header and the row after it, as far as there are any.
func firstLines(cut *cutter, ch *chunk) (lines []line, err error) {
	for {
		if err := cut.next(ch); errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return lines, err
		}
		if fault := ch.findFields(); fault != nil {
			return lines, fault
		}
		first := int32(0)
		for _, end := range ch.rows {
			if end-first > input.MaxColumns {
				return lines, input.ManyColumns(ch.offsetOf(first))
			}
			if !ch.onlyDelimiters(first, end) {
				next, err := ch.line(first, end)
				if err != nil {
					return lines, err
				}
				if lines = append(lines, next); len(lines) == 2 {
					return lines, nil
				}
			}
			first = end
		}
	}
}

func (ch *chunk) line(first, end int32) (line, error) {
	written := ch.text[ch.bounds[first]+1 : ch.bounds[end]]
	l := line{start: ch.offsetOf(first), end: ch.offsetOf(end), written: string(written), values: ch.countValues(first, end)}
	if at := input.FirstInvalid(written); at >= 0 {
		return l, input.NotUTF8(l.start+int64(at), written[at])
	}
	if bytes.HasPrefix(ch.text[ch.bounds[end]:], []byte("\r\n")) {
		l.end++
	}
	for k := first; k < end; k++ {
		field := string(ch.field(k))
		if strings.HasPrefix(field, `"`) {
			field = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
		}
		l.fields = append(l.fields, field)
	}
	return l, nil
}

// checkDialect refuses a file that would load as a wrong table.
func (f *file) checkDialect(lines []line) error {
	header, next := lines[0], lines[len(lines)-1]
	if len(header.written) == len("sep=;") && strings.HasPrefix(header.written, "sep=") {
		return input.Faultf(header.start, "the file starts with a sep= line; remove it, and set delimiter = %q", header.written[4:])
	}
	if f.Assumed && len(header.fields) == 1 && header.written == header.fields[0] {
		for _, other := range []byte(usualDelimiters) {
			if strings.IndexByte(header.written, other) >= 0 && strings.IndexByte(next.written, other) >= 0 {
				return otherDelimiter(header.start, other)
			}
		}
	}
	// A table whose first column has no name is no title: that is how row numbers are written.
	if len(header.fields) > 1 && header.values == 1 && next.values > 1 && (header.fields[0] != "" || len(header.fields) > 2) {
		return input.Faultf(header.start, "the first row has one value, so it looks like a title; remove it, or name every column")
	}
	return nil
}

func otherDelimiter(offset int64, other byte) error {
	return input.Faultf(offset, "the fields seem to be separated by %[1]q; set delimiter = %[1]q", string(other))
}

// name gives each column a name of its own. No made-up name takes one that the header has.
func (f *file) name(fields []string) {
	taken := make(map[string]bool, len(fields))
	for _, name := range fields {
		taken[name] = true
	}
	uses := make(map[string]int, len(fields))
	f.columns = make(table.Schema, len(fields))
	for i, given := range fields {
		name := given
		if given == "" {
			name = "column_" + strconv.Itoa(i+1)
		} else {
			f.named = i + 1
		}
		if given == "" || uses[given] > 0 {
			base := name
			for uses[base] = max(uses[base], 1); taken[name]; {
				uses[base]++
				name = base + "_" + strconv.Itoa(uses[base])
			}
		}
		taken[name], uses[name] = true, max(uses[name], 1)
		f.columns[i].Name = name
	}
}
