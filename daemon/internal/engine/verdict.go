package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// The failure codes that the engine gives itself.
const (
	codeFailed       = "failed"
	codeFailedClosed = "failedClosed"
	codeCancelled    = "cancelled"
	codeTimeout      = "timeout"
	codeTooLarge     = "tooLarge"
	codeInternal     = "internal"
)

// verdict is how a table ended: clean, carrying exceptions, or failed.
type verdict struct {
	failed bool
	raised []*tally // of the operations whose warnings and errors it carries
	// Where it is not clean: the node that first raised or failed, and a sentence on what happened there.
	cause, reason string
}

var clean = &verdict{}

// stops reports whether a reader must fail closed. A table that has not ended stops nobody yet.
func (v *verdict) stops(handlesExceptions bool) bool {
	return v != nil && (v.failed || (len(v.raised) > 0 && !handlesExceptions))
}

// raisedVerdict is the verdict of a node that succeeded, given what its operations raised.
func raisedVerdict(node string, tallies []*tally) *verdict {
	v := &verdict{}
	for _, l := range tallies {
		if first, ok := l.firstBlocking(nil); ok {
			if v.raised = append(v.raised, l); v.cause == "" {
				v.cause, v.reason = node, raisedReason(node, first)
			}
		}
	}
	return v
}

// relay adds the exceptions of tables that are handed on.
func (v *verdict) relay(others []*verdict) {
	for _, other := range others {
		if v.raised = append(v.raised, other.raised...); v.cause == "" {
			v.cause, v.reason = other.cause, other.reason
		}
	}
}

func raisedReason(node string, exception table.Exception) string {
	article := map[table.Level]string{table.Warning: "a", table.Error: "an"}[exception.Level]
	return fmt.Sprintf("node %q raised %s %s: %s", node, article, exception.Level, exception.Message)
}

// failure is why a node failed.
type failure struct {
	code, message string
	fields        table.Record
	excerpt       string   // the line of the workflow file at fault, if that is known
	upstream      *verdict // set if it failed closed
}

func (f *failure) Error() string { return f.message }

func failClosed(what string, v *verdict) *failure {
	return &failure{code: codeFailedClosed, message: what + ": " + v.reason, upstream: v}
}

func (f *failure) verdict(node string) *verdict {
	if f.upstream != nil {
		return &verdict{failed: true, cause: f.upstream.cause, reason: f.upstream.reason}
	}
	return &verdict{failed: true, cause: node, reason: fmt.Sprintf("node %q failed: %s", node, f.message)}
}

// asFailure words an error from an operation or an expression, whose places locate can find.
func asFailure(err error, locate func(sdk.Place) workflow.Location) *failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	f := &failure{code: codeFailed, message: err.Error()}
	if given, ok := errors.AsType[*sdk.Failure](err); ok {
		if f.fields = given.Fields; given.Code != "" {
			f.code = given.Code
		}
		if len(given.Setting) > 0 || given.Length > 0 {
			at := locate(given.Place)
			f.message, f.excerpt = fmt.Sprintf("%s: %s", at, f.message), at.Excerpt()
		}
	}
	return f
}

func cancelled(ctx context.Context) *failure {
	if timeout, ok := errors.AsType[*failure](context.Cause(ctx)); ok && timeout.code == codeTimeout {
		return &failure{code: codeTimeout, message: timeout.message}
	}
	message := "the run was cancelled"
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		message += ": " + cause.Error()
	}
	return &failure{code: codeCancelled, message: message}
}

// guarded keeps a panic in one node from ending the process, and with it every other run.
func guarded(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause == table.ErrTooLarge { //nolint:errorlint // it is the panic's own value
			err = &failure{code: codeTooLarge, message: table.ErrTooLarge.Error() + "; keep fewer or shorter values in it"}
		} else if cause != nil {
			err = &failure{code: codeInternal, message: fmt.Sprintf("this is a fault in weft; please report it: %v", cause)}
		}
	}()
	return do()
}
