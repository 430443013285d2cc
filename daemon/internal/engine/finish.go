package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (o *operation) FinishLater() { o.finishesLater.Store(true) }

// finish runs again the operations that asked for it, if every node has succeeded.
func (r *run) finish(ctx context.Context, nodes []*node) {
	if r.options.Unfinished || slices.ContainsFunc(nodes, func(n *node) bool { return n.report.Status == Failed }) {
		return
	}
	for _, n := range nodes {
		for _, op := range n.finishers {
			err := guarded(func() error {
				implementation, err := op.definition.Node()
				if err != nil {
					return err
				}
				return implementation.Run(ctx, finishing{op})
			})
			n.saved.Load().Add(op.attempt.saved())
			if err != nil {
				f := asFailure(err, op.definition.Locate)
				n.report.Status, n.report.Error = Failed, &ErrorReport{Code: f.code, Message: r.workflow.Redact(f.message), Cause: n.ID}
				n.log.Error(f.message+"\n"+f.excerpt, "code", f.code)
				return
			}
		}
	}
}

// finishing is an operation's view of the run once all tables have ended.
type finishing struct{ *operation }

var errFinishing = errors.New("a node that is finishing has no tables and no ports")

func (f finishing) Info() sdk.Info {
	info := f.operation.Info()
	if state := f.savedState.Load(); state != nil {
		info.State, _ = tagged.ParseRecord(*state) // it was read back when it was saved
	}
	if notes := f.savedNotes.Load(); notes != nil {
		info.Notes = *notes
	}
	info.Finishing = true
	return info
}

func (finishing) Rows(context.Context, ...string) (table.Reader, error) { return nil, errFinishing }
func (finishing) Table(context.Context, string) (table.Reader, error)   { return nil, errFinishing }
func (finishing) Output(string, table.Schema) (table.Writer, error)     { return nil, errFinishing }

func (f finishing) Permit(ctx context.Context, effect sdk.Effect) error {
	if permit := f.attempt.node.parent.outermost.options.Permit; permit != nil {
		return permit(ctx, f.attempt.node.ID, effect)
	}
	return ctx.Err()
}
