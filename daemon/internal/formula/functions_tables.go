package formula

import (
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

var aTable = need{coerce: func(c *call, arg *node) *node {
	if !arg.isTable {
		c.reject(arg.span, `expected a named table, inputs().prop("handle"), but found %s; to search a list, use filter`, arg.kind)
	}
	return arg
}}

var tableFunctions = []*function{
	{
		signature: "inputs()",
		help:      `The node's named tables. It is always followed by .prop(handle), which gives one of them.`,
		example:   `inputs().prop("prices").rows().length()`, result: `3`,
	},
	{
		signature: "find(table, column, value, …)", takes: []need{aTable, aName, aPrintable}, inPairs: true, bind: find,
		help:    "The first row whose column matches the value by the key rule, or null. Further columns and values must all match too.",
		example: `inputs().prop("prices").find("sku", sku).prop("cost")`, result: `1.50`,
	},
	{
		signature: "findAll(table, column, value, …)", takes: []need{aTable, aName, aPrintable}, inPairs: true, bind: findAll,
		help:    "The list of all the rows that match, in order. It is empty if none does, or if a value is null.",
		example: `inputs().prop("prices").findAll("sku", "B").map(current.prop("cost"))`, result: `[4.00,4.25]`,
	},
	{
		signature: "findAsOf(table, column, value, …)", takes: []need{aTable, aName, aPrintable}, inPairs: true, bind: findAsOf,
		help: "Like find, but the last column, of dates or numbers, need not match: it gives the row where that is greatest without " +
			"being past the last value, or null. Of several such rows it gives the last. The table may be in any order.",
		example: `inputs().prop("prices").findAsOf("sku", "B", "cost", 4.10).prop("cost")`, result: `4.00`,
	},
	{
		signature: "rows(table)", takes: []need{aTable},
		help:    "The list of all a table's rows. A row that is written to a column becomes a JSON record.",
		example: `inputs().prop("prices").rows().last()`, result: `{"sku":"B","cost":4.25}`,
		bind: func(c *call) *node {
			s := c.args[0].rowsOf
			s.listed = true
			k := kind{typ: table.ListOf(table.Int), rowsOf: s}
			return &node{kind: k, level: constantLevel, shared: true, run: func(*frame) *table.Column { return s.list }}
		},
	},
	{
		signature: "x.prop(name)", takes: []need{anything, aText}, bind: field,
		help:    "A column of a row, or a field of a JSON record. It is null for null, and for a field that a record lacks.",
		example: `parseJson('{"size": {"eu": 42}}').prop("size").prop("eu")`, result: `42`,
	},
}

// lookup returns the search of a find or findAll, and the call that evaluates its keys.
func (c *call) lookup() (*search, *call) {
	x, keys := c.newSearch(c.args[0].rowsOf), *c
	keys.args = nil
	for arg := 1; arg < len(c.args); arg += 2 {
		x.keys, keys.args = append(x.keys, c.wantKey(x.source, c.args[arg], c.args[arg+1])), append(keys.args, c.args[arg+1])
	}
	return x, &keys
}

// filled returns the arguments with n cells each.
func (in *operands) filled() []*table.Column {
	for i, arg := range in.args {
		if arg.Len() < in.n {
			in.args[i] = in.frame.fill(arg)
		}
	}
	return in.args
}

func find(c *call) *node {
	x, keys := c.lookup()
	return keys.handsOn(kind{typ: table.Int, rowsOf: x.source}, func(in *operands) *table.Column {
		return x.finderFor(in.meter, in.filled()).first(in.args)
	})
}

func findAll(c *call) *node {
	x, keys := c.lookup()
	x.all = true
	count := func(in *operands, f *finder) (matches func(int) []int32, lengths []int64, total int) {
		matches, lengths = x.matches(f, in.args), make([]int64, in.n)
		for i := range lengths {
			lengths[i] = int64(len(matches(i)))
			total += len(matches(i))
		}
		return matches, lengths, total
	}
	lists := keys.handsOn(kind{typ: table.ListOf(table.Int), rowsOf: x.source}, func(in *operands) *table.Column {
		f := x.finderFor(in.meter, in.filled())
		matches, _, total := count(in, f)
		in.reserve(8 * total)
		offsets, numbers := make([]int32, 1, in.n+1), make([]int64, 0, total)
		for i := range in.n {
			for _, row := range matches(i) {
				numbers = append(numbers, f.number(row))
			}
			offsets = append(offsets, int32(len(numbers)))
		}
		return table.NewLists(offsets, table.NewInts(table.Int, numbers, nil), nil)
	})
	lists.lengths = func(f *frame) *table.Column {
		in := f.operands(keys.site, keys.args)
		_, lengths, _ := count(in, x.finderFor(in.meter, in.filled()))
		return table.NewInts(table.Int, lengths, nil)
	}
	return lists
}

func field(c *call) *node {
	switch of := c.args[0]; {
	case of.typ == table.Null:
		return c.computes(table.Null, func(in *operands) *table.Column { return table.NewNulls(table.Null, in.n) })
	case of.typ == table.JSON:
		return c.computes(table.JSON, jsonField)
	case of.rowsOf == nil || of.typ.IsList():
		return c.mismatch(of, "a row or a JSON record before .prop", "for text that holds JSON, use parseJson first")
	}
	s := c.args[0].rowsOf
	position, k := c.want(s, c.args[1]), kind{}
	if position >= 0 {
		k = kindOf(s.schema[position])
	}
	return c.handsOn(k, func(in *operands) *table.Column {
		if position < 0 {
			return table.NewNulls(table.Null, in.n)
		}
		return s.take(in.meter, position, in.rowNumbers())
	})
}

// rowNumbers returns the first argument's rows, with -1 for null.
func (in *operands) rowNumbers() []int32 {
	rows := make([]int32, in.n)
	for i, row := range in.args[0].Ints() {
		rows[i] = int32(row)
	}
	for i, null := range in.nulls {
		rows[i] |= -int32(oneIf(null))
	}
	return rows
}

func jsonField(in *operands) *table.Column {
	return in.texts(table.JSON, func(dst []byte, i int) ([]byte, error) {
		if !strings.HasPrefix(in.text(0, i), "{") {
			return nil, unexpected(in.value(0, i), "a JSON record before .prop")
		}
		member, found := convert.Member(in.text(0, i), in.text(1, i))
		if !found {
			return nil, errNull
		}
		return append(dst, member...), nil
	})
}

// records makes the node that writes each row as a JSON record.
func (c *call) records(s *source) *node {
	for position := range s.wanted {
		mustBeRead(s.schema[position])
		s.wanted[position] = true
	}
	return c.computes(table.JSON, func(in *operands) *table.Column {
		rows, columns := in.rowNumbers(), make([]*table.Column, len(s.schema))
		for position := range columns {
			columns[position] = s.take(in.meter, position, rows)
		}
		return in.texts(table.JSON, func(dst []byte, i int) ([]byte, error) {
			dst = append(dst, '{')
			for position, field := range s.schema {
				if position > 0 {
					dst = append(dst, ',')
				}
				dst = append(table.TextValue(field.Name).AppendJSON(dst), ':')
				dst = columns[position].Value(i).AppendJSON(dst)
			}
			return append(dst, '}'), nil
		})
	})
}
