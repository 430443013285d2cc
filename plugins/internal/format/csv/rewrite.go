package csv

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// endOfFile is the byte with which DOS programs end a file. A line of nothing else is no row.
const endOfFile = 0x1a

// syntax is a way of writing fields that differs from RFC 4180.
type syntax struct {
	delimiter byte
	quote     byte // 0 for none
	backslash bool // escapes a quote, or itself, within quotes
	trim      bool // spaces around a field are no part of it
	comment   string
}

// rewrite has the file read as RFC 4180 from an offset on, so that only files in another syntax pay for it. Every line
// stays where it was, and so do the offsets up to from. The footer is cut off.
func (f *file) rewrite(from int64, s syntax) {
	source := *f
	f.footer, f.Open = 0, func() (io.ReadCloser, error) {
		text, err := source.openAt(0)
		if err != nil {
			return nil, err
		}
		rest := &rewriter{syntax: s, text: bufio.NewReaderSize(text, sampleBytes)}
		return section{io.MultiReader(io.LimitReader(text, from), rest), text}, nil
	}
}

type fieldState uint8

const (
	atStart fieldState = iota
	inBare
	inRequoted // a field with no quotes of its own that starts with a literal one
	inQuotes
	afterQuotes
	inComment
)

// rewriter turns text in some syntax into RFC 4180. It passes mistakes on, for the cutter to find.
type rewriter struct {
	syntax
	text *bufio.Reader
	out  []byte
	sent int
	err  error

	state   fieldState
	started bool // the row has more than spaces
	spaces  int  // held back, since they may end the field
}

func (r *rewriter) Read(buffer []byte) (int, error) {
	if r.sent == len(r.out) {
		r.out, r.sent = r.out[:0], 0
		for r.err == nil && len(r.out) < sampleBytes {
			var c byte
			if c, r.err = r.text.ReadByte(); r.err == nil {
				r.take(c)
			} else if errors.Is(r.err, io.EOF) && r.state != inQuotes {
				r.endRow()
			}
		}
	}
	if r.sent == len(r.out) {
		return 0, r.err
	}
	n := copy(buffer, r.out[r.sent:])
	r.sent += n
	return n, nil
}

// comesNext reports whether the unread text starts so.
func (r *rewriter) comesNext(prefix string) bool {
	next, err := r.text.Peek(len(prefix))
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return string(next) == prefix
}

// skip passes over the next byte if it is c.
func (r *rewriter) skip(c byte) bool {
	if !r.comesNext(string(rune(c))) {
		return false
	}
	_, err := r.text.Discard(1)
	return err == nil
}

func (r *rewriter) take(c byte) {
	switch {
	case r.state == inQuotes:
		r.takeQuoted(c)
	case c == '\n' || c == '\r':
		r.endRow()
		r.out = append(r.out, c)
	case r.state == inComment:
	case !r.started && r.comment != "" && c == r.comment[0] && r.comesNext(r.comment[1:]):
		r.out, r.state = append(r.out, endOfFile), inComment
	case c == r.delimiter:
		r.endField()
		r.out, r.started = append(r.out, c), true
	case c == ' ' && r.trim:
		r.spaces++
	case c == endOfFile && !r.started && (r.comesNext("\n") || r.comesNext("\r")):
		r.out = append(r.out, c)
	case c == endOfFile && r.endsText():
	case r.state == atStart:
		r.spaces, r.started = 0, true
		switch {
		case c == r.quote && c != 0:
			r.out, r.state = append(r.out, '"'), inQuotes
		case c == '"':
			r.out, r.state = append(r.out, `"""`...), inRequoted
		default:
			r.out, r.state = append(r.out, c), inBare
		}
	default:
		if r.spaces > 0 {
			r.out, r.spaces = append(r.out, bytes.Repeat([]byte(" "), r.spaces)...), 0
		}
		if r.state == afterQuotes && c == '"' {
			r.out = append(r.out, ' ') // or it would pass for a doubled quote
		}
		r.out = append(r.out, c)
		if c == '"' && r.state == inRequoted {
			r.out = append(r.out, c)
		}
	}
}

func (r *rewriter) endsText() bool {
	_, err := r.text.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return err != nil
}

func (r *rewriter) takeQuoted(c byte) {
	switch {
	case c == '\\' && r.backslash && r.skip(r.quote):
		c = r.quote
	case c == '\\' && r.backslash:
		r.skip('\\')
	case c == r.quote && !r.skip(r.quote):
		r.out, r.state = append(r.out, '"'), afterQuotes
		return
	}
	r.out = append(r.out, c)
	if c == '"' {
		r.out = append(r.out, c)
	}
}

func (r *rewriter) endField() {
	if r.state == inRequoted {
		r.out = append(r.out, '"')
	}
	r.state, r.spaces = atStart, 0
}

func (r *rewriter) endRow() {
	if r.state == atStart && !r.started && r.spaces > 0 {
		r.out = append(r.out, endOfFile) // or a \r before the line and a \n after it would become one line end
	}
	r.endField()
	r.started = false
}
