package formula

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/daemon/internal/prune"
	"github.com/weft/weft/daemon/internal/sorting"
	"github.com/weft/weft/sdk/table"
)

func sortBy(c *call, in *cursor) step {
	schema := prune.Schema(c.schema, c.wanted)
	// A key that is not one of the columns goes after them.
	withKeys, keys := slices.Clip(schema), make([]sorting.Key, len(c.args))
	var computed []*node
	for i, key := range c.args {
		keys[i] = sorting.Key{Column: key.slot - 1, Descending: descends(c.syntax.Args[i])}
		if key.slot == 0 || schema[key.slot-1].Type != key.typ {
			keys[i].Column, withKeys, computed = len(withKeys), append(withKeys, table.Field{Type: key.typ}), append(computed, key)
		}
	}
	c.schema = schema
	sorter := sorting.NewSorter(c.ctx, withKeys, keys)
	sorter.Limit = c.limitAfter(c.following)
	c.held.atEnd(sorter.Close)
	return lazily(func() step {
		next := in.columns(computed)
		for batch, parts := next(); batch != nil; batch, parts = next() {
			interrupt(sorter.Write(batch.WithColumns(withKeys, append(prune.Columns(batch, schema), parts...))))
		}
		rows, err := sorter.Sorted(len(schema))
		interrupt(err)
		c.noteDisk(sorter.HasSpilled())
		return stepOf(rows, schema)
	})
}

// limitAfter returns how many rows the next statement keeps, if it is a limit that says so beforehand; or else -1.
func (b *binder) limitAfter(next *syntax.Node) int {
	if next == nil || !next.Calls("limit") {
		return -1
	}
	if n := ConstantOf(next.Args[0], b.info); n.Type() == table.Int && n.Int() >= 0 && n.Int() < math.MaxInt32 {
		return int(n.Int())
	}
	return -1
}

func (c *call) noteDisk(hasSpilled bool) {
	if hasSpilled {
		c.log().Info(c.name+": the rows do not fit in memory, so they go through the disk", "line", c.line)
	}
}

// stepOf gives rows with only their first columns, those of schema.
func stepOf(rows table.Reader, schema table.Schema) step {
	return func() *table.Batch {
		batch, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		interrupt(err)
		return batch.WithColumns(schema, batch.Columns()[:len(schema)])
	}
}

// rising returns a column's rows in order.
func rising(ctx context.Context, cells *table.Column) []int32 {
	rows := sorting.Rows(ctx, []*table.Column{cells}, []bool{false})
	interrupt(ctx.Err())
	return rows
}

func positions(start, end int) []int32 {
	return appendPositions(make([]int32, 0, end-start), start, end)
}

func appendPositions(dst []int32, start, end int) []int32 {
	for at := start; at < end; at++ {
		dst = append(dst, int32(at))
	}
	return dst
}
