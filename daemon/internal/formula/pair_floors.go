package formula

import (
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/nfc"
	"github.com/weft/weft/sdk/table"
)

const (
	mostFloors = 12
	oneDay     = 24 * time.Hour
	// nullShare is the share of a row whose value is null, which is above any that is not.
	nullShare = 1e300
)

// floor is a lower bound of something about a pair, as a sum in which each term reads one row. So each row's share can be
// worked out ahead, and an index of the shares rules out pairs without trying them. A floor is in floats, and errs only
// downwards: the exact expression still decides each pair that is left.
type floor struct {
	constant float64
	terms    []summand
	waivers  []summand // tests, any of which lifts the bound for its row
}

type summand struct {
	side    int
	value   *node
	factor  float64
	measure func(table.Value) float64 // NaN if it cannot tell
}

// Magnitude returns a number as a float, and a time in days. Null is above all of those, and anything else is NaN.
func Magnitude(v table.Value) float64 {
	if v.Type() == table.JSON && !v.IsNull() {
		if v = convert.Unwrap(v); !v.Type().IsNumber() {
			return math.NaN()
		}
	}
	switch typ := v.Type(); {
	case v.IsNull():
		return math.Inf(1)
	case typ == table.Int, typ == table.Date:
		return float64(v.Int())
	case typ.IsNumber() && !math.IsInf(v.Float(), 0):
		return v.Float()
	case typ.IsTime():
		return float64(v.Int()) / float64(oneDay.Microseconds())
	}
	return math.NaN()
}

func monthNumber(v table.Value) float64 {
	if v.IsNull() {
		return math.Inf(1)
	}
	return float64(12*v.Time().Year() + int(v.Time().Month()))
}

// fingerprint is the same for two numbers, times or texts that are equal, as two nulls are.
func fingerprint(v table.Value) float64 {
	switch {
	case v.IsNull():
		return -0.5
	case v.Type() == table.Text:
		return float64(crc32.ChecksumIEEE(nfc.Append(nil, v.Text())))
	}
	return Magnitude(v)
}

// floorFinder reads the floors off an expression that has been bound without a mistake.
type floorFinder struct {
	*binder
	reads []pairRead
}

// sideOf returns the one side that n reads, which for a constant is the left, or -1 for both.
func (f floorFinder) sideOf(n *syntax.Node) int {
	var isRead [2]bool
	var visit func(*syntax.Node)
	visit = func(n *syntax.Node) {
		if n.Kind == syntax.Name {
			if at := slices.IndexFunc(f.reads, func(r pairRead) bool { return r.alias == n.Name }); at >= 0 {
				isRead[f.reads[at].side] = true
			}
		}
		for _, arg := range n.Args {
			visit(arg)
		}
	}
	if visit(n); isRead[0] && isRead[1] {
		return -1
	}
	return oneIf(isRead[1])
}

func (f floorFinder) waiver(test *syntax.Node) summand {
	return summand{side: f.sideOf(test), value: f.newCall(test, "").test(f.expression(test))}
}

// ofTest returns floors that are at most 0 wherever a test holds.
func (f floorFinder) ofTest(n *syntax.Node) (floors []floor) {
	switch {
	case f.sideOf(n) >= 0:
		return []floor{{constant: 1, waivers: []summand{f.waiver(n)}}}
	case n.Calls("and"):
		for _, arg := range n.Args {
			floors = append(floors, f.ofTest(arg)...)
		}
	case n.Calls("or"):
		return f.ofAlternatives(operandsOf("or", n))
	case n.Calls("<"), n.Calls("<="):
		return sums(f.ofValue(n.Args[0], 1), f.ofValue(n.Args[1], -1))
	case n.Calls(">"), n.Calls(">="):
		return sums(f.ofValue(n.Args[0], -1), f.ofValue(n.Args[1], 1))
	case n.Calls("equal"):
		return f.ofEquality(n.Args[0], n.Args[1])
	case n.Calls("between"):
		return append(sums(f.ofValue(n.Args[0], -1), f.ofValue(n.Args[1], 1)), sums(f.ofValue(n.Args[0], 1), f.ofValue(n.Args[2], -1))...)
	}
	return floors
}

// ofAlternatives serves a range with an open end: empty(right.prop("to")) || left.prop("day") <= right.prop("to").
func (f floorFinder) ofAlternatives(tests []*syntax.Node) []floor {
	ofBoth := slices.DeleteFunc(slices.Clone(tests), func(test *syntax.Node) bool { return f.sideOf(test) >= 0 })
	if len(ofBoth) != 1 {
		return nil
	}
	floors := f.ofTest(ofBoth[0])
	for _, test := range tests {
		if test != ofBoth[0] {
			floors = sums(floors, []floor{{waivers: []summand{f.waiver(test)}}})
		}
	}
	return floors
}

func (f floorFinder) ofEquality(a, b *syntax.Node) (floors []floor) {
	if f.sideOf(a) < 0 || f.sideOf(b) < 0 {
		return nil
	}
	x, y := f.expression(a), f.expression(b)
	isComparable := (x.typ.IsNumber() && y.typ.IsNumber()) || (x.typ == y.typ && (x.typ.IsTime() || x.typ == table.Text))
	if !isComparable || x.rowsOf != nil || y.rowsOf != nil {
		return nil
	}
	for _, sign := range []float64{1, -1} {
		floors = append(floors, floor{terms: []summand{{f.sideOf(a), x, sign, fingerprint}, {f.sideOf(b), y, -sign, fingerprint}}})
	}
	return floors
}

// ofValue returns floors of a number or a time, times a factor. Every function that it sees through gives null for null.
func (f floorFinder) ofValue(n *syntax.Node, factor float64) []floor {
	switch side := f.sideOf(n); {
	case side >= 0:
		if value := f.expression(n); value.typ != table.Text {
			return []floor{{terms: []summand{{side, value, factor, Magnitude}}}}
		}
	case n.Calls("+"), n.Calls("add"), n.Calls("addDays"):
		return sums(f.ofValue(n.Args[0], factor), f.ofValue(n.Args[1], factor))
	case n.Calls("-"), n.Calls("subtract"):
		return sums(f.ofValue(n.Args[0], factor), f.ofValue(n.Args[1], -factor))
	case n.Calls(syntax.Negate):
		return f.ofValue(n.Args[0], -factor)
	case n.Calls("abs") && factor > 0:
		return append(f.ofValue(n.Args[0], factor), f.ofValue(n.Args[0], -factor)...)
	case n.Calls("*"), n.Calls("multiply"):
		for i, arg := range n.Args {
			if by, ok := f.multiplier(arg); ok {
				return lowered(f.ofValue(n.Args[1-i], factor*by), factor*1e-17)
			}
		}
	case n.Calls("/"), n.Calls("divide"):
		if by, ok := f.multiplier(n.Args[1]); ok {
			return lowered(f.ofValue(n.Args[0], factor/by), factor*1e-17) // a quotient is rounded
		}
	case n.Calls("dateDiff"):
		return f.ofDateDiff(n, factor)
	}
	return nil
}

func (f floorFinder) multiplier(n *syntax.Node) (_ float64, ok bool) {
	by := Magnitude(ConstantOf(n, f.info))
	return by, math.Abs(by) > 1e-12 && math.Abs(by) < 1e12
}

func (f floorFinder) ofDateDiff(n *syntax.Node, factor float64) []floor {
	name, _ := knownText(n.Args[2], f.info)
	u, err := units.get(name)
	if err != nil || f.sideOf(n.Args[0]) < 0 || f.sideOf(n.Args[1]) < 0 {
		return nil
	}
	later, earlier := f.expression(n.Args[0]), f.expression(n.Args[1])
	if !later.typ.IsTime() || !earlier.typ.IsTime() {
		return nil
	}
	measure, each := monthNumber, factor/float64(max(u.months, 1))
	if u.months == 0 {
		measure, each = Magnitude, factor*float64(oneDay)/float64(u.length)
	}
	floors := []floor{{terms: []summand{{f.sideOf(n.Args[0]), later, each, measure}, {f.sideOf(n.Args[1]), earlier, -each, measure}}}}
	if later.typ == table.Date && earlier.typ == table.Date && u.months == 0 && u.length <= oneDay {
		return floors
	}
	return lowered(floors, factor) // a part of a unit is cut off
}

func lowered(floors []floor, by float64) []floor {
	return sums(floors, []floor{{constant: -math.Abs(by)}})
}

// sums adds each of some floors to each of some others.
func sums(some, others []floor) (floors []floor) {
	for _, a := range some {
		for _, b := range others {
			if len(floors) < mostFloors {
				floors = append(floors, floor{a.constant + b.constant, slices.Concat(a.terms, b.terms), slices.Concat(a.waivers, b.waivers)})
			}
		}
	}
	return floors
}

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
