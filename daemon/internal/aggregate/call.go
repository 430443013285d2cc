package aggregate

import "github.com/weft/weft/sdk/table"

// Function is an aggregate, or a function of a row's place in its group.
type Function uint8

// The aggregates take one column, but for Count, which may have none, and MinBy and MaxBy, whose second is the key.
const (
	Count Function = iota
	CountDistinct
	Sum
	Avg
	Stddev
	Quantile
	Min
	Max
	MinBy
	MaxBy
	First
	Last
	List

	RowNumber
	Rank
	DenseRank
	Lag
	Lead
	FillDown
)

// Frame is the rows of a group that a function in a window sees.
type Frame uint8

// The frames.
const (
	Whole   Frame = iota
	Running       // those up to the row at hand, or whichever a function that is no aggregate needs
	Moving        // the last N of those
)

// Call is one use of a function.
type Call struct {
	Function Function
	Args     []int      // columns of the input
	Type     table.Type // of the result
	Frame    Frame
	N        int       // of Moving, Lag and Lead
	Quantile table.Dec // from 0 to 1
	// Fail words an error of the function's own, such as an overflow.
	Fail func(error) error
}

// accumulator computes an aggregate for many groups at once.
type accumulator interface {
	// add takes rows, each with its group, of which there are so many by now.
	add(groups []int32, count int, args []*table.Column) error
	// results gives those of some groups. Nothing is added afterwards.
	results(start, end int) (*table.Column, error)
	// size estimates its bytes.
	size() int
}

// slider computes a function for each row, from chunks of rows in the order of their groups.
type slider interface {
	next(c *chunk, args []*table.Column) (*table.Column, error)
}

// chunk is the next rows of a window. They are followed by as many as Lead looks ahead.
type chunk struct {
	n      int
	groups []int32
	places []int32 // of each row in its group, from 0
	ties   []bool  // the row has the order of the one before; only if a rank needs that
}

// implementation makes both.
type implementation interface {
	accumulator() accumulator
	slider() slider
}

func (c Call) implement(input table.Schema) implementation {
	var arg table.Field
	if len(c.Args) > 0 {
		arg = input[c.Args[0]]
	}
	switch c.Function {
	case Count:
		return counting(c)
	case Sum, Avg, Stddev:
		if arg.Type == table.Float {
			return floatMoments(c)
		} else if c.Function == Stddev {
			return exactMoments(c)
		}
		return exactTotals(c)
	case CountDistinct:
		return distinct{c, arg}
	case Quantile, List:
		return gathering{c, arg.Type}
	case Min, Max:
		if c.Frame == Whole && (arg.Type == table.Int || arg.Type.IsTime()) {
			return intExtremes(c)
		}
	default:
	}
	return picking(c)
}

// holdsRows reports whether its memory grows with the rows, and not only with the groups.
func (c Call) holdsRows() bool {
	return c.Function == CountDistinct || c.Function == Quantile || c.Function == List
}

func (c Call) argsOf(rows *table.Batch) []*table.Column {
	args := make([]*table.Column, len(c.Args))
	for i, at := range c.Args {
		args[i] = rows.Column(at)
	}
	return args
}

func (c Call) worded(err error) error {
	if err == nil || c.Fail == nil {
		return err
	}
	return c.Fail(err)
}

// grown extends a slice with zeros. It doubles, where append would copy a long one five times over.
func grown[T any](values []T, n int) []T {
	if n > cap(values) {
		return append(make([]T, 0, max(n, 2*cap(values))), values...)[:n]
	}
	return values[:max(n, len(values))]
}
