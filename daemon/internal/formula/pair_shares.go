package formula

import (
	"math"

	"github.com/weft/weft/sdk/table"
)

// Shares returns, for each floor, the share of each row of one side. A pair's floor is the sum of its two rows' shares.
// A row on which a term fails has minus infinity, so whether that failure counts is left to the whole expression.
func (b *BoundPair) Shares(side int, rows *table.Batch) (shares [][]float64, err error) {
	if len(b.floors) == 0 {
		return nil, nil
	}
	own := b.tableOf(rows.Len(), func(of, at int) *table.Column {
		if of != side {
			return nil
		}
		return rows.Column(at)
	})
	err = b.binder.catch(func() {
		for _, f := range b.floors {
			shares = append(shares, b.sharesOf(f, side, own))
		}
	})
	return shares, err
}

func (b *BoundPair) sharesOf(f floor, side int, rows *table.Batch) []float64 {
	const largest = 1e280
	roundingError, shares := 1e-15*float64(len(f.terms)+4), make([]float64, rows.Len())
	for row := 0; side == 0 && row < len(shares); row++ {
		shares[row] = f.constant - roundingError*math.Abs(f.constant)
	}
	for _, t := range f.terms {
		b.eachValue(t, side, rows, func(row int, v table.Value, failed bool) {
			switch measured := t.measure(v); {
			case !failed && math.IsInf(measured, 1):
				shares[row] += nullShare
			case !failed && math.Abs(t.factor*measured) < largest:
				shares[row] += t.factor*measured - roundingError*math.Abs(t.factor*measured)
			default:
				shares[row] = math.Inf(-1)
			}
		})
	}
	for _, t := range f.waivers {
		b.eachValue(t, side, rows, func(row int, v table.Value, failed bool) {
			if failed || (!v.IsNull() && v.Bool()) {
				shares[row] = math.Inf(-1)
			}
		})
	}
	return shares
}

// eachValue evaluates a term, if it is that side's.
func (b *BoundPair) eachValue(t summand, side int, rows *table.Batch, do func(row int, v table.Value, failed bool)) {
	e := evaluator{ctx: b.binder.ctx, whole: b.binder.whole}
	for done := 0; t.side == side && done < rows.Len(); {
		var own *frame
		var values *table.Column
		n := e.piece(rows.Slice(done, rows.Len()), int64(done), func(f *frame) {
			own = f.whole()
			values = own.eval(t.value)
		})
		for i := range n {
			do(done+i, values.Value(i&mask(values)), own.faultAt(i) != nil)
		}
		done += n
	}
}

// IsNullShare reports whether a row with that share makes the value null in every pair.
func IsNullShare(share float64) bool { return share > nullShare/2 }
