package csv

import (
	"bytes"
	"context"
	"errors"
	"log/slog"

	"github.com/weft/weft/plugins/internal/input"
)

const spacesNote = "detected spaces around the fields; to keep them, set trimSpaces = false"

// rowFault is a row that does not split into the header's fields, which another syntax might explain.
type rowFault struct {
	*input.Fault
	inQuotes bool   // the quotes are at fault, and not the count of fields
	text     []byte // from the fault on
}

func (f *rowFault) Unwrap() error { return f.Fault }

func badRow(ch *chunk, offset int64, inQuotes bool, format string, args ...any) *rowFault {
	text := ch.text[offset-ch.offset:]
	return &rowFault{input.Faultf(offset, format, args...), inQuotes, bytes.Clone(text[:min(len(text), sampleBytes)])}
}

// firstPass finds the header and the end of the rows, and classifies the cells. Where RFC 4180 does not fit, it takes
// a syntax that fits the whole file, since the first sign of one may come in any row.
func (t *Table) firstPass(ctx context.Context, given File, log *slog.Logger) (*file, error) {
	f := &file{File: given}
	err := t.readRows(ctx, f)
	if fault, ok := errors.AsType[*rowFault](err); ok && f.sample != nil && !f.exact {
		for _, other := range f.otherSyntaxes(given, fault) {
			otherErr := t.readRows(ctx, other)
			// A syntax has proved itself if it splits every row. With backslashes, a later row is the one to correct.
			later, misfits := errors.AsType[*rowFault](otherErr)
			if !misfits || (other.Escape != f.Escape && fault.inQuotes && later.Offset > fault.Offset) {
				f, err = other, otherErr
				break
			}
		}
	}
	if f.repeated > 0 {
		f.notef(`skipped %d %s that repeated the header; to keep such rows, set repeatedHeaders = "keep"`, f.repeated, plural(f.repeated, "row"))
	}
	for _, note := range f.notes {
		log.Info(f.Name + ": " + note)
	}
	f.sample, f.tail = nil, nil // a glob may have many files
	return f, err
}

func (t *Table) readRows(ctx context.Context, f *file) error {
	f.nulls = t.rules.Nulls
	if err := f.readHeader(ctx, t.chunk(0)); err != nil {
		return err
	}
	err := t.classify(ctx, f, nil)
	if err == nil && f.swallowed != nil {
		return f.swallowed
	}
	if f.Layout.SkipFooter != nil {
		return err
	}
	return t.dropTotal(ctx, f, err)
}

// otherSyntaxes returns the file afresh for each syntax that the settings leave open and the fault hints at.
func (f *file) otherSyntaxes(given File, fault *rowFault) (others []*file) {
	try := func(note string, change func(*Syntax)) {
		other := &file{File: given, notes: []string{note}}
		change(&other.Syntax)
		others = append(others, other)
	}
	quote := f.with(f.Delimiter).quote
	if f.Escape == "" && (quote == '\'' || (quote == '"' && bytes.Contains(fault.text, []byte(`\"`)))) {
		try(`detected quotes that are escaped by a backslash; if they are not, set escape = "double"`, func(s *Syntax) { s.Escape = "backslash" })
	}
	if f.TrimSpaces == nil && (bytes.Contains(fault.text, []byte{f.Delimiter, ' ', '"'}) || bytes.Contains(fault.text, []byte{'"', ' ', f.Delimiter})) {
		try(spacesNote, func(s *Syntax) { s.TrimSpaces = new(true) })
	}
	// Padding would make any rows fit.
	if f.mayLackQuotes() && !f.sample.usesQuotes() && (fault.inQuotes || (!f.pads() && bytes.IndexByte(fault.text, '"') >= 0)) {
		try(`detected that fields are not quoted; if they are, set quote = '"'`, func(s *Syntax) { s.Quote = new("none") })
	}
	return others
}

// mayLackQuotes reports whether the delimiter is one that programs write without quoting, as text seldom holds it.
func (f *file) mayLackQuotes() bool {
	return f.Quote == nil && f.Escape == "" && (f.Delimiter == '\t' || f.Delimiter == '|')
}

// findSwallowed looks for a quoted field whose lines would each be a whole row, if its quotes were stray ones.
// Call it before [chunk.column].
func (s *surveyor) findSwallowed() *input.Fault {
	f := s.file
	if !s.hasBreaks || f.width < 2 || !f.mayLackQuotes() || f.sample == nil || f.sample.usesQuotes() {
		return nil
	}
	for row, first := range s.rows {
		lines, whole := 0, 0
		for line := range bytes.FieldsFuncSeq(s.rowText(row, f.width), func(r rune) bool { return r == '\n' || r == '\r' }) {
			fields := bytes.Count(line, []byte{f.Delimiter}) + 1
			lines++
			if fields == f.width || (f.pads() && fields > 1) {
				whole++
			}
		}
		if lines > 1 && whole == lines {
			return input.Faultf(s.offsetOf(first), `a quote in this line makes one row of %d lines, each of which could be a row; `+
				`set quote = "none" if they are rows, or quote = '"' if they are one`, lines)
		}
	}
	return nil
}
