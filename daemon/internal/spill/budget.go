// Package spill puts rows on disk when they do not fit in a run's memory, and brings them back in order.
//
// A [Shuffle] cuts a table by key into parts that do fit, and [Runs] merges sorted runs, such as the results of those
// parts. Joins and lookups both match two shuffles a part at a time, in [Blocks]. A [Table] gives any of its rows back.
package spill

import (
	"context"
	"math"
	"sync/atomic"
)

// Budget counts the bytes of rows that one run holds in memory.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of that many bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

type budgetKey struct{}

// WithBudget makes a budget that of all that is done under the context.
func WithBudget(ctx context.Context, b *Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, b)
}

// HasBudget reports whether the context has one.
func HasBudget(ctx context.Context) bool { return ctx.Value(budgetKey{}) != nil }

// BudgetOf returns the context's budget, or one with no limit.
func BudgetOf(ctx context.Context) *Budget {
	if b, ok := ctx.Value(budgetKey{}).(*Budget); ok {
		return b
	}
	return Unlimited()
}

// Unlimited returns a budget with no limit.
func Unlimited() *Budget { return NewBudget(math.MaxInt64) }

// Add counts more bytes, or fewer, whether or not they fit.
func (b *Budget) Add(bytes int64) { b.used.Add(bytes) }

// Exceeded reports whether more is held than the budget allows.
func (b *Budget) Exceeded() bool { return b.used.Load() > b.limit }

// Share is how many bytes of rows an operation that has spilled may work on at a time, whatever others hold.
// Working on rows takes a few times their size. It also keeps any one column far from its limit of 2 GiB.
func (b *Budget) Share() int64 { return min(b.limit/8, 256<<20) }

// Claim is one holder's part of a budget, for use by one goroutine at a time.
type Claim struct {
	budget *Budget
	bytes  int64
}

// Claim starts with no bytes. Release it when done.
func (b *Budget) Claim() *Claim { return &Claim{budget: b} }

// Grow adds to the claim, and reports whether the holder may keep that much. If not, it should spill and release.
// A small claim is always allowed, since spilling it would save nothing.
func (c *Claim) Grow(bytes int64) bool {
	const largestInMemory = 2 << 30
	c.bytes += bytes
	c.budget.Add(bytes)
	return c.bytes <= c.budget.Share()/4 || (!c.budget.Exceeded() && c.bytes < largestInMemory)
}

// Resize is [Claim.Grow] to a total.
func (c *Claim) Resize(bytes int64) bool { return c.Grow(bytes - c.bytes) }

// Release gives everything back. The claim can grow again.
func (c *Claim) Release() { c.Resize(0) }
