// Package panics carries a panic from a goroutine to the one that waits for it. There it fails one node, where it would
// have ended a process that other nodes share.
package panics

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
)

type caught struct{ cause any }

func (c caught) Error() string { return fmt.Sprint("panic: ", c.cause) }

// Catch calls step, and returns its panic as an error.
func Catch(step func() error) (err error) {
	defer func() {
		cause := recover()
		if bug, ok := cause.(runtime.Error); ok {
			cause = fmt.Errorf("%w\n%s", bug, debug.Stack()) // raising it again would lose where it was
		}
		if cause != nil {
			err = caught{cause}
		}
	}()
	return step()
}

// Resume panics again if err is a panic that [Catch] caught, and otherwise returns err.
func Resume(err error) error {
	if raised, ok := errors.AsType[caught](err); ok {
		panic(raised.cause)
	}
	return err
}
