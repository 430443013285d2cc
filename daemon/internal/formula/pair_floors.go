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
	// quotientError is more than the rounding of a decimal quotient adds.
	quotientError = 1e-17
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
		return f.ofOrder(n.Args[0], n.Args[1])
	case n.Calls(">"), n.Calls(">="):
		return f.ofOrder(n.Args[1], n.Args[0])
	case n.Calls("equal"):
		return f.ofEquality(n.Args[0], n.Args[1])
	case n.Calls("between"):
		return append(f.ofOrder(n.Args[1], n.Args[0]), f.ofOrder(n.Args[0], n.Args[2])...)
	}
	return floors
}

// ofOrder returns floors that are at most 0 wherever one value is at most another.
func (f floorFinder) ofOrder(lesser, greater *syntax.Node) []floor {
	if f.expression(lesser).typ.IsTime() || f.expression(greater).typ.IsTime() {
		return sums(f.ofTime(lesser, 1), f.ofTime(greater, -1))
	}
	if most, ok := f.multiplier(greater); ok && (lesser.Calls("/") || lesser.Calls("divide")) {
		if floors := f.ofRatio(lesser.Args[0], lesser.Args[1], most); floors != nil {
			return floors
		}
	}
	return sums(f.ofValue(lesser, 1), f.ofValue(greater, -1))
}

// ofRatio serves a relative tolerance: abs(a - b) / b <= 0.01. It says nothing of a row whose divisor is not above 0.
func (f floorFinder) ofRatio(dividend, divisor *syntax.Node, most float64) []floor {
	side := f.sideOf(divisor)
	if _, isConstant := f.multiplier(divisor); side < 0 || isConstant {
		return nil
	}
	ifPositive := func(v table.Value) float64 {
		if size := Magnitude(v); size > 0 {
			return size
		}
		return math.NaN()
	}
	return sums(f.ofValue(dividend, 1), []floor{{terms: []summand{{side, f.expression(divisor), -most - quotientError, ifPositive}}}})
}

// ofTime is ofValue where a time is needed, for which a text may stand.
func (f floorFinder) ofTime(n *syntax.Node, factor float64) []floor {
	if side := f.sideOf(n); side >= 0 {
		return []floor{{terms: []summand{{side, f.expression(n), factor, asTime(Magnitude)}}}}
	}
	if !f.expression(n).typ.IsTime() {
		return nil
	}
	return f.ofValue(n, factor)
}

// asTime makes a measure of times take their texts too.
func asTime(measure func(table.Value) float64) func(table.Value) float64 {
	return func(v table.Value) float64 {
		if v.IsNull() {
			return math.Inf(1)
		}
		if v.Type() == table.JSON {
			v = convert.Unwrap(v)
		}
		if v, err := momentOf(v); err == nil && v.Type().IsTime() {
			return measure(v)
		}
		return math.NaN()
	}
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
	case n.Calls("addDays"):
		return sums(f.ofTime(n.Args[0], factor), f.ofValue(n.Args[1], factor))
	case n.Calls("+"), n.Calls("add"):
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
				return lowered(f.ofValue(n.Args[1-i], factor*by), factor*quotientError)
			}
		}
	case n.Calls("/"), n.Calls("divide"):
		if by, ok := f.multiplier(n.Args[1]); ok {
			return lowered(f.ofValue(n.Args[0], factor/by), factor*quotientError)
		}
	case n.Calls("dateDiff"):
		return f.ofDateDiff(n, factor)
	case n.Calls("workdays"):
		return f.ofWorkdays(n, factor)
	case n.Calls("floor"), n.Calls("ceil"), n.Calls("round") && len(n.Args) == 1:
		return lowered(f.ofValue(n.Args[0], factor), factor)
	case n.Calls("round"):
		if digits := Magnitude(ConstantOf(n.Args[1], f.info)); math.Abs(digits) < 40 {
			return lowered(f.ofValue(n.Args[0], factor), factor*math.Pow(10, -digits))
		}
	case len(n.Args) > 1 && ((n.Calls("max") && factor > 0) || (n.Calls("min") && factor < 0)):
		return f.ofExtreme(n, factor)
	}
	return nil
}

// ofExtreme serves two ranges that overlap: max(a, c) <= min(b, d). Those skip a null, which therefore bounds nothing.
func (f floorFinder) ofExtreme(n *syntax.Node, factor float64) (floors []floor) {
	unlessNull := func(v table.Value) float64 {
		if v.IsNull() {
			return math.NaN()
		}
		return Magnitude(v)
	}
	for _, arg := range n.Args {
		if side := f.sideOf(arg); side >= 0 {
			floors = append(floors, floor{terms: []summand{{side, f.expression(arg), factor, unlessNull}}})
		}
	}
	return floors
}

// ofWorkdays counts weekdays, from which the count of workdays differs by at most the holidays and one end.
func (f floorFinder) ofWorkdays(n *syntax.Node, factor float64) []floor {
	slack := 1
	if len(n.Args) > 2 {
		holidays := ConstantOf(n.Args[2], f.info).List()
		if holidays == nil {
			return nil
		}
		slack += holidays.Len()
	}
	weekdays := func(v table.Value) float64 { return float64(weekdayNumber(floorDiv(v.Time().Unix(), secondsPerDay))) }
	return lowered(f.ofSpan(n.Args[1], n.Args[0], factor, weekdays), factor*float64(slack))
}

// ofSpan returns the floor of one time less another, by some measure.
func (f floorFinder) ofSpan(later, earlier *syntax.Node, factor float64, measure func(table.Value) float64) []floor {
	if f.sideOf(later) < 0 || f.sideOf(earlier) < 0 {
		return nil
	}
	return []floor{{terms: []summand{
		{f.sideOf(later), f.expression(later), factor, asTime(measure)}, {f.sideOf(earlier), f.expression(earlier), -factor, asTime(measure)},
	}}}
}

func (f floorFinder) multiplier(n *syntax.Node) (_ float64, ok bool) {
	by := Magnitude(ConstantOf(n, f.info))
	return by, math.Abs(by) > 1e-12 && math.Abs(by) < 1e12
}

func (f floorFinder) ofDateDiff(n *syntax.Node, factor float64) []floor {
	name, _ := knownText(n.Args[2], f.info)
	u, err := units.get(name)
	if err != nil {
		return nil
	}
	measure, each := monthNumber, factor/float64(max(u.months, 1))
	if u.months == 0 {
		measure, each = Magnitude, factor*float64(oneDay)/float64(u.length)
	}
	floors := f.ofSpan(n.Args[0], n.Args[1], each, measure)
	if f.expression(n.Args[0]).typ == table.Date && f.expression(n.Args[1]).typ == table.Date && u.months == 0 && u.length <= oneDay {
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
