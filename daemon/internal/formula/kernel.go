package formula

import (
	"errors"
	"slices"

	"github.com/weft/weft/daemon/internal/formula/arith"
	"github.com/weft/weft/sdk/table"
)

// operands is what a kernel works on. An argument with one cell stands for that cell on every row, and if they all
// have one, n is 1.
type operands struct {
	*meter
	frame *frame
	site  site
	n     int
	args  []*table.Column
	nulls []bool // where any argument is null; may be nil, and must not be written to
}

// kernel computes a column of n cells.
type kernel func(*operands) *table.Column

func mask(cells *table.Column) int { return arith.Mask(cells) }

// computes makes the node that evaluates every argument in turn, and then the kernel.
func (c *call) computes(typ table.Type, compute kernel) *node {
	return c.handsOn(kind{typ: typ}, compute)
}

// handsOn is computes for a kernel whose result may be rows.
func (c *call) handsOn(k kind, compute kernel) *node {
	args, at := c.args, c.site
	return c.gives(k, func(f *frame) *table.Column { return compute(f.operands(at, args)) })
}

func (f *frame) operands(at site, args []*node) *operands {
	in := &operands{meter: f.meter, frame: f, site: at, n: 1, args: make([]*table.Column, len(args))}
	for i, arg := range args {
		in.args[i] = f.eval(arg)
		in.n = max(in.n, in.args[i].Len())
	}
	for _, arg := range in.args {
		switch nulls := arg.Nulls(); {
		case nulls == nil:
		case len(nulls) < in.n:
			if nulls[0] {
				in.nulls = slices.Repeat(nulls, in.n)
			}
		case in.nulls == nil:
			in.nulls = nulls
		default:
			in.nulls = slices.Clone(in.nulls)
			for i, null := range nulls {
				in.nulls[i] = in.nulls[i] || null
			}
		}
	}
	return in
}

func (in *operands) isNull(i int) bool { return in.nulls != nil && in.nulls[i] }

func (in *operands) value(arg, i int) table.Value { return in.args[arg].Value(i & mask(in.args[arg])) }

func (in *operands) text(arg, i int) string { return in.args[arg].Text(i & mask(in.args[arg])) }

func (in *operands) whole(arg, i int) int64 { return in.args[arg].Ints()[i&mask(in.args[arg])] }

// span returns where the elements of the first argument's list start and end.
func (in *operands) span(i int) (start, end int) {
	lists := in.args[0]
	if i &= mask(lists); lists.IsNull(i) {
		return 0, 0
	}
	return int(lists.Offsets()[i]), int(lists.Offsets()[i+1])
}

// errNull is what a cell's function returns to give null.
var errNull = errors.New("null")

func (in *operands) fail(i int, err error) {
	const perFault = 256
	switch {
	case errors.Is(err, errNull):
	case in.n < in.frame.n:
		in.frame.failAll(&fault{in.site, err})
	case in.frame.faultAt(i) == nil:
		in.reserve(perFault)
		in.frame.fail(i, &fault{in.site, err})
	}
}

// eachRow calls do for each row that has no null argument. It returns the nulls of the result, which also has them
// where do fails.
func (in *operands) eachRow(do func(i int) error) []bool {
	nulls, own := in.nulls, false
	for i := range in.n {
		if in.isNull(i) {
			continue
		}
		in.poll()
		if err := do(i); err != nil {
			if !own {
				nulls, own = make([]bool, in.n), true
				copy(nulls, in.nulls)
			}
			nulls[i] = true
			in.fail(i, err)
		}
	}
	return nulls
}

func (in *operands) bools(cell func(i int) (bool, error)) *table.Column {
	results := make([]bool, in.n)
	return table.NewBools(results, in.eachRow(func(i int) (err error) {
		results[i], err = cell(i)
		return err
	}))
}

func (in *operands) ints(cell func(i int) int) *table.Column {
	results := make([]int64, in.n)
	return table.NewInts(table.Int, results, in.eachRow(func(i int) error {
		results[i] = int64(cell(i))
		return nil
	}))
}

// texts makes a text or json column. A cell that could be much longer than its arguments checks that before it grows.
func (in *operands) texts(typ table.Type, cell func(dst []byte, i int) ([]byte, error)) *table.Column {
	capacity := 0
	for _, arg := range in.args {
		if arg.Len() == in.n && !arg.Type().IsList() {
			capacity += arg.Size()
		}
	}
	offsets, data := make([]int32, in.n+1), make([]byte, 0, min(capacity, table.BatchBytes))
	nulls := in.eachRow(func(i int) error {
		longer, err := cell(data, i)
		if err == nil && len(longer)-len(data) > maxTextBytes {
			err = errTextTooLong
		}
		if err == nil {
			in.afford(len(longer))
			data, offsets[i+1] = longer, int32(len(longer))
		}
		return err
	})
	closeGaps(offsets)
	return table.NewTexts(typ, offsets, data, nulls)
}

// closeGaps gives the rows that were skipped an empty range.
func closeGaps(offsets []int32) {
	for i := 1; i < len(offsets); i++ {
		offsets[i] = max(offsets[i], offsets[i-1])
	}
}

// values makes a column of any type from single values. It is the plain way, for functions that are seldom hot.
func (in *operands) values(typ table.Type, cell func(i int) (table.Value, error)) *table.Column {
	results := table.NewBuilder(typ, in.n)
	for i := range in.n {
		var v table.Value
		if !in.isNull(i) {
			in.poll()
			var err error
			if v, err = cell(i); err != nil {
				v = table.Value{}
				in.fail(i, err)
			}
		}
		if in.reserve(len(v.Text())); v.List() != nil {
			in.reserve(v.List().Size())
		}
		results.Append(v)
	}
	return results.Finish()
}

// mapsValue makes the node of a function of one value.
func (c *call) mapsValue(typ table.Type, do func(table.Value) (table.Value, error)) *node {
	return c.computes(typ, func(in *operands) *table.Column {
		return in.values(typ, func(i int) (table.Value, error) { return do(in.value(0, i)) })
	})
}

// unstyled is for a kernel that finds its result in an argument: a computed value has no style.
func unstyled(cells *table.Column) *table.Column {
	if cells.Styles() == nil {
		return cells
	}
	return cells.WithStyles(nil)
}
