package formula

import (
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// noRow stands for the row where a failure is about none.
const noRow = -1

// site is the part of a formula that a failure points at.
type site struct {
	syntax.Span
	line int    // of its statement; 0 in a lone expression
	name string // of the function, if that is a word
}

func place(span syntax.Span) sdk.Place {
	return sdk.Place{Offset: span.Start, Length: span.End - span.Start}
}

func (s site) failure(row int64, format string, args ...any) *sdk.Failure {
	var where []string
	if s.line > 0 {
		where = append(where, fmt.Sprintf("line %d of the formula", s.line))
	}
	if row != noRow {
		where = append(where, fmt.Sprintf("row %d", row+1))
	}
	message := fmt.Sprintf(format, args...)
	if s.name != "" {
		message = s.name + ": " + message
	}
	if where != nil {
		message = strings.Join(where, ", ") + ": " + message
	}
	return &sdk.Failure{Place: place(s.Span), Code: "formula", Message: message}
}

// Binding and evaluation are deep recursions, which are unwound by a panic with an *sdk.Failure or one of these.
type (
	// interruption carries an error that is not the formula's, from its context or from a table.
	interruption struct{ err error }
	// overLimit says which limit on memory was passed.
	overLimit string
)

func interrupt(err error) {
	if err != nil {
		panic(interruption{err})
	}
}

// unwound turns what recover returned into an error. It passes on any panic that is a bug.
func (s site) unwound(cause any) error {
	switch cause := cause.(type) {
	case *sdk.Failure:
		return cause
	case interruption:
		return cause.err
	case overLimit:
		return s.failure(noRow, "%s", cause)
	case error:
		if errors.Is(cause, table.ErrTooLarge) {
			return s.failure(noRow, "%v", cause)
		}
	}
	panic(cause)
}

func (b *binder) catch(do func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = b.whole.unwound(cause)
		}
	}()
	do()
	return nil
}
