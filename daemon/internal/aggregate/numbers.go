package aggregate

import (
	"errors"
	"math"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/sdk/table"
)

func counting(c Call) fold[int64] {
	nullsOf := func(args []*table.Column) []bool {
		if len(args) == 0 {
			return nil
		}
		return args[0].Nulls()
	}
	return fold[int64]{
		Call: c,
		leaves: func(args []*table.Column) (func(int) int64, error) {
			nulls := nullsOf(args)
			return func(row int) int64 {
				if nulls != nil && nulls[row] {
					return 0
				}
				return 1
			}, nil
		},
		combine: func(a, b int64) int64 { return a + b },
		column:  func(counts []int64) (*table.Column, error) { return table.NewInts(table.Int, counts, nil), nil },
		addAll: func(counts []int64, groups []int32, args []*table.Column) {
			nulls := nullsOf(args)
			for row, group := range groups {
				if nulls == nil || !nulls[row] {
					counts[group]++
				}
			}
		},
	}
}

// columnOf makes a column a value at a time.
func columnOf[S any](typ table.Type, states []S, value func(S) (table.Value, error)) (*table.Column, error) {
	cells := table.NewBuilder(typ, len(states))
	for _, state := range states {
		v, err := value(state)
		if err != nil {
			return nil, err
		}
		cells.Append(v)
	}
	return cells.Finish(), nil
}

func exactTotals(c Call) fold[arith.Total] {
	return fold[arith.Total]{
		Call:    c,
		leaves:  func(args []*table.Column) (func(int) arith.Total, error) { return arith.TotalOf(args[0]), nil },
		combine: arith.Total.Plus,
		addAll: func(totals []arith.Total, groups []int32, args []*table.Column) {
			arith.AddToTotals(totals, groups, args[0])
		},
		column: func(totals []arith.Total) (*table.Column, error) {
			if sums := narrowSums(c, totals); sums != nil {
				return sums, nil
			}
			return columnOf(c.Type, totals, func(t arith.Total) (table.Value, error) {
				switch {
				case t.Count < 0:
					return table.Value{}, arith.ErrOverflow
				case c.Type == table.Int:
					if whole, fits := t.Sum.Coefficient(); fits {
						return table.IntValue(whole), nil
					}
					return table.Value{}, errors.New("the total overflows an int; for a decimal of up to 38 digits, use toNumber on the values")
				case c.Function == Sum:
					return table.DecimalValue(t.Sum), nil
				case t.Count == 0:
					return table.Value{}, nil
				}
				return arith.Divide.Apply(table.DecimalValue(t.Sum), table.IntValue(t.Count))
			})
		},
	}
}

// narrowSums returns nil unless sums are wanted, and each fits in 64 bits.
func narrowSums(c Call, totals []arith.Total) *table.Column {
	if c.Function != Sum {
		return nil
	}
	coefficients, scales := make([]int64, len(totals)), make([]uint8, len(totals))
	for i, t := range totals {
		coefficient, fits := t.Sum.Coefficient()
		if !fits || t.Count < 0 {
			return nil
		}
		coefficients[i], scales[i] = coefficient, uint8(t.Sum.Scale())
	}
	if c.Type == table.Int {
		return table.NewInts(table.Int, coefficients, nil)
	}
	return table.NewDecimals(coefficients, scales, nil)
}

// exactMoments has the totals of the numbers and of their squares.
func exactMoments(c Call) fold[[2]arith.Total] {
	errTooLarge := errors.New("the squares of the numbers overflow the 38 digits of a decimal; divide the numbers first")
	return fold[[2]arith.Total]{
		Call: c,
		leaves: func(args []*table.Column) (func(int) [2]arith.Total, error) {
			numbers, _ := args[0].Widen(table.Decimal)
			squares := arith.Multiply.Columns(numbers, numbers, numbers.Nulls())
			if squares == nil {
				return nil, errTooLarge
			}
			number, square := arith.TotalOf(numbers), arith.TotalOf(squares)
			return func(row int) [2]arith.Total { return [2]arith.Total{number(row), square(row)} }, nil
		},
		combine: func(a, b [2]arith.Total) [2]arith.Total { return [2]arith.Total{a[0].Plus(b[0]), a[1].Plus(b[1])} },
		column: func(moments [][2]arith.Total) (*table.Column, error) {
			return columnOf(c.Type, moments, func(m [2]arith.Total) (table.Value, error) {
				if m[0].Count < 0 || m[1].Count < 0 {
					return table.Value{}, errTooLarge
				} else if m[0].Count < 2 {
					return table.Value{}, nil
				}
				deviation, _ := arith.Deviation(m[0], m[1]) // it is shorter than the squares
				return table.DecimalValue(deviation), nil
			})
		},
	}
}

// moments of floats keep the squared distances from the mean, since those from zero would cancel out.
type moments struct {
	count, sum, spread float64
	hasInfinity        bool
}

func floatMoments(c Call) fold[moments] {
	return fold[moments]{
		Call: c,
		leaves: func(args []*table.Column) (func(int) moments, error) {
			return func(row int) moments {
				if args[0].IsNull(row) {
					return moments{}
				}
				x := args[0].Floats()[row]
				return moments{count: 1, sum: x, hasInfinity: math.IsInf(x, 0)}
			}, nil
		},
		combine: func(a, b moments) moments {
			both := moments{a.count + b.count, a.sum + b.sum, a.spread + b.spread, a.hasInfinity || b.hasInfinity}
			if c.Function == Stddev && a.count > 0 && b.count > 0 {
				gap := b.sum/b.count - a.sum/a.count
				both.spread += gap * gap * a.count * b.count / both.count
			}
			return both
		},
		column: func(all []moments) (*table.Column, error) {
			return columnOf(table.Float, all, func(m moments) (table.Value, error) {
				switch {
				case (math.IsInf(m.sum, 0) || math.IsInf(m.spread, 0)) && !m.hasInfinity:
					return table.Value{}, errors.New("the total overflows a float")
				case c.Function == Sum:
					return table.FloatValue(m.sum), nil
				case c.Function == Avg && m.count > 0:
					return table.FloatValue(m.sum / m.count), nil
				case c.Function == Stddev && m.count > 1:
					return table.FloatValue(math.Sqrt(m.spread / (m.count - 1))), nil
				}
				return table.Value{}, nil
			})
		},
	}
}

type extreme struct {
	value int64
	isSet bool
}

// intExtremes serves whole groups only. It spares the usual keys, dates and counts a value each.
func intExtremes(c Call) fold[extreme] {
	return fold[extreme]{
		Call: c,
		addAll: func(extremes []extreme, groups []int32, args []*table.Column) {
			values, nulls, isMax := args[0].Ints(), args[0].Nulls(), c.Function == Max
			for row, group := range groups {
				if e := &extremes[group]; (nulls == nil || !nulls[row]) && (!e.isSet || (values[row] > e.value) == isMax) {
					*e = extreme{values[row], true}
				}
			}
		},
		column: func(extremes []extreme) (*table.Column, error) {
			values, nulls := make([]int64, len(extremes)), make([]bool, len(extremes))
			for i, e := range extremes {
				values[i], nulls[i] = e.value, !e.isSet
			}
			return table.NewInts(c.Type, values, nulls), nil
		},
	}
}
