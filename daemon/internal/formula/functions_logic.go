package formula

import "github.com/weft/weft/sdk/table"

var logicFunctions = []*function{
	{
		signature: "if(test, a[, b])", takes: []need{aTest, anything}, bind: choose,
		help:    "a where the test is true, and otherwise b or null. Only the branch that is taken is evaluated, but both decide the type.",
		example: `if(qty > 1, "several", "one")`, result: `"several"`,
	},
	{
		signature: "ifs(test, a, …, otherwise)", takes: []need{anything, anything}, inPairs: true, bind: choose,
		help:    "The value after the first test that is true, or else the last value.",
		example: `ifs(qty > 9, "large", qty > 1, "medium", "small")`, result: `"medium"`,
	},
	{
		signature: "let(name, value, body)", takes: []need{aVariable, asItIs, anything}, bind: let,
		help:    "Gives a value a name inside the body. The name is bare or in quotes, and hides a column of that name.",
		example: `let(side, qty + 1, side * side)`, result: `9`,
	},
	{
		signature: "not(test)", takes: []need{aTest},
		help:    "True where the test is false or null. Also written !test.",
		example: `not(qty > 1)`, result: `false`,
		bind: func(c *call) *node {
			return c.decides(func(cells *table.Column, results []bool) {
				for i, holds := range trueCells(cells) {
					results[i] = !holds
				}
			})
		},
	},
	{
		signature: "and(a, b, …)", takes: []need{aTest}, bind: connective(true),
		help:    "True if every test is true. It stops at the first that is false or null. Also written a && b, or a and b.",
		example: `qty > 1 && sku == "A"`, result: `true`,
	},
	{
		signature: "or(a, b, …)", takes: []need{aTest}, bind: connective(false),
		help:    "True if any test is true. It stops at the first that is. Also written a || b, or a or b.",
		example: `qty > 9 or sku == "A"`, result: `true`,
	},
	{
		signature: "empty(value)", takes: []need{anything},
		help:    "True of null, empty text and an empty list, and not of 0 or false.",
		example: `[empty(""), empty(0)]`, result: `[true,false]`,
		bind: func(c *call) *node { return c.decides(findEmpty) },
	},
	{
		signature: "coalesce(value…)", takes: []need{anything}, bind: coalesce,
		help:    "The first value that is not null. The ones after it are not evaluated.",
		example: `coalesce(null, note, "none")`, result: `"rush"`,
	},
	{
		signature: "try(value, fallback)", takes: []need{anything}, bind: try,
		help:    "The value, or the fallback on a row where the value is an error. It does not hide an unknown column or a wrong type.",
		example: `try(toNumber(note), 0)`, result: `0`,
	},
}

// decides makes the node of a test of one argument that is never null.
func (c *call) decides(decide func(cells *table.Column, results []bool)) *node {
	return c.computes(table.Bool, func(in *operands) *table.Column {
		results := make([]bool, in.n)
		decide(in.args[0], results)
		return table.NewBools(results, nil)
	})
}

func findEmpty(cells *table.Column, results []bool) {
	copy(results, cells.Nulls())
	offsets, isJSON := cells.Offsets(), cells.Type() == table.JSON
	for i := 0; offsets != nil && i < len(results); i++ {
		results[i] = results[i] || offsets[i] == offsets[i+1] || (isJSON && (cells.Text(i) == `""` || cells.Text(i) == "[]"))
	}
}

func choose(c *call) *node {
	var tests, values []*node
	for i, arg := range c.args {
		if i%2 == 0 && i+1 < len(c.args) {
			tests = append(tests, c.test(arg))
		} else {
			values = append(values, arg)
		}
	}
	k, values := c.unify(values)
	return c.gives(k, func(f *frame) *table.Column {
		var branches []branchCells
		rest := f.whole()
		for i, test := range tests {
			yes, no := rest.divide(test)
			if len(yes) > 0 {
				branches = append(branches, f.subset(yes).branch(values[i]))
			}
			if len(no) == 0 {
				return f.mergeBranches(k.typ, branches...)
			}
			rest = f.subset(no)
		}
		if len(values) > len(tests) {
			branches = append(branches, rest.branch(values[len(tests)]))
		}
		return f.mergeBranches(k.typ, branches...)
	})
}

func let(c *call) *node {
	slot, value, body := c.innermostSlot(), c.args[1], c.args[2]
	return c.gives(body.kind, func(f *frame) *table.Column {
		f.write(slot, f.eval(value))
		defer delete(f.cells, slot)
		return f.eval(body)
	})
}

// connective makes and, which goes on while its tests are true, or or, which goes on while they are not.
func connective(goesOn bool) func(*call) *node {
	return func(c *call) *node {
		return c.gives(kind{typ: table.Bool}, func(f *frame) *table.Column {
			results, rest, before := make([]bool, f.n), f.whole(), f.used
			for _, test := range c.args {
				f.used = before
				yes, no := rest.divide(test)
				for _, row := range yes {
					results[row] = true
				}
				for _, row := range no {
					results[row] = false
				}
				if goesOn {
					no = yes
				}
				if len(no) == 0 {
					break
				}
				rest = f.subset(no)
			}
			return table.NewBools(results, nil)
		})
	}
}

func coalesce(c *call) *node {
	k, values := c.unify(c.args)
	return c.gives(k, func(f *frame) *table.Column {
		var branches []branchCells
		rest := f.whole()
		for i, value := range values {
			branches = append(branches, rest.branch(value))
			cells := branches[i].cells
			if cells.Nulls() == nil || i == len(values)-1 {
				break
			}
			nulls, _ := rest.partition(cells.Nulls())
			if len(nulls) == 0 {
				break
			}
			rest = f.subset(nulls)
		}
		return f.mergeBranches(k.typ, branches...)
	})
}

func try(c *call) *node {
	k, values := c.unify(c.args)
	return c.gives(k, func(f *frame) *table.Column {
		all := f.whole()
		cells := all.eval(values[0])
		var failed []int32
		for row, cause := range all.faults {
			if cause != nil {
				failed = append(failed, int32(row))
			}
		}
		if failed == nil {
			return cells
		}
		return f.mergeBranches(k.typ, branchCells{all, cells}, f.subset(failed).branch(values[1]))
	})
}
