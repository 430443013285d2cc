package store

import (
	"errors"
	"fmt"
)

// The kinds of refusal. Any other error is the database's.
var (
	ErrNotFound = errors.New("not found")
	ErrInvalid  = errors.New("invalid")
	ErrConflict = errors.New("conflict") // with the state that the run or workflow is in
	ErrBacklog  = errors.New("too many runs are waiting")
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// Refuse returns an error of one of those kinds, in words of its own.
func Refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

// IsRefusal reports whether asking again would get the same answer.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }
