package aggregate

import "github.com/weft/weft/sdk/table"

func (c Call) newSlider(input table.Schema) slider {
	switch c.Function {
	case RowNumber, Rank, DenseRank:
		return &ranker{function: c.Function}
	case Lag:
		return &lagger{n: c.N}
	case Lead:
		return leader(c.N)
	default:
		return c.implement(input).slider()
	}
}

type ranker struct {
	function Function
	latest   int64
}

func (r *ranker) next(c *chunk, _ []*table.Column) (*table.Column, error) {
	ranks := make([]int64, c.n)
	for row, place := range c.places[:c.n] {
		switch {
		case place > 0 && r.function != RowNumber && c.ties[row]:
		case place > 0 && r.function == DenseRank:
			r.latest++
		default:
			r.latest = int64(place) + 1
		}
		ranks[row] = r.latest
	}
	return table.NewInts(table.Int, ranks, nil), nil
}

type lagger struct {
	n    int
	kept carry
}

func (l *lagger) next(c *chunk, args []*table.Column) (*table.Column, error) {
	places, args, earlier := l.kept.before(c, args)
	l.kept.last(l.n, places, args)
	rows := make([]int32, c.n)
	for i, place := range places[earlier:] {
		if rows[i] = -1; int(place) >= l.n {
			rows[i] = int32(earlier + i - l.n)
		}
	}
	return args[0].Take(rows), nil
}

type leader int

func (n leader) next(c *chunk, args []*table.Column) (*table.Column, error) {
	rows := make([]int32, c.n)
	for row := range rows {
		later := row + int(n)
		if rows[row] = -1; later < len(c.places) && int(c.places[later]-c.places[row]) == int(n) {
			rows[row] = int32(later)
		}
	}
	return args[0].Take(rows), nil
}
