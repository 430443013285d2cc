package join

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/internal/stacking"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// column says where an output column of a join comes from. One that both sides give takes the right's cell where
// there is a right row, and else the left's.
type column struct {
	table.Field
	Left, Right int  // positions in the sides' columns, or -1
	isKey       bool // the two are a pair of plain keys, so matched rows agree in it
}

// layout works out a join's columns.
type layout struct {
	left, right table.Schema
	keyPairs    [][2]int // the keys that are a column on both sides
}

func (j *join) layOut(left, right table.Schema) ([]column, error) {
	if j.filters() {
		right = nil
	}
	l := layout{left: left, right: right}
	for _, key := range j.Keys {
		if pair := [2]int{left.Find(key.Left), right.Find(key.Right)}; pair[0] >= 0 && pair[1] >= 0 {
			l.keyPairs = append(l.keyPairs, pair)
		}
	}
	if len(j.OutputFields) == 0 {
		columns := l.allColumns()
		if j.SharedColumns != rightSide {
			columns = l.withLeftCopies(columns)
		}
		return columns, l.checkClashes(columns)
	}
	columns := make([]column, len(j.OutputFields))
	for i, field := range j.OutputFields {
		c, err := l.listed(field)
		if err != nil {
			return nil, formula.FailureIn(err, "outputFields", strconv.Itoa(i), "field")
		}
		c.Name = cmp.Or(field.Rename, c.Name, field.Field)
		columns[i] = c
	}
	return columns, l.checkClashes(columns)
}

func (l layout) checkClashes(columns []column) error {
	for _, c := range columns {
		if c.Left < 0 || c.Right < 0 {
			continue
		}
		if err := table.Clash(l.left[c.Left].TrueType(), l.right[c.Right].TrueType()); err != nil {
			return sdk.Failf(codeColumns, "both sides have the column %q, and %v", c.Name, err)
		}
	}
	return nil
}

func (l layout) column(left, right int) column {
	c := column{Left: left, Right: right, isKey: slices.Contains(l.keyPairs, [2]int{left, right})}
	switch {
	case left >= 0 && right >= 0:
		c.Field = stacking.Field(l.left[left], l.right[right])
	case left >= 0:
		c.Field = l.left[left]
	case right >= 0:
		c.Field = l.right[right]
	}
	return c
}

// allColumns are the left's, and then the right's new ones.
func (l layout) allColumns() (columns []column) {
	for at := range l.left {
		columns = append(columns, l.column(at, -1))
	}
	for own, at := range l.left.Match(l.right) {
		if at < 0 {
			columns = append(columns, l.column(-1, own))
		} else {
			columns[at] = l.column(at, own)
		}
	}
	return columns
}

// withLeftCopies adds, last, the left's own cells of each column in which the right's replace them.
func (l layout) withLeftCopies(columns []column) []column {
	taken := map[string]bool{}
	for _, c := range columns {
		taken[colname.Fold(c.Name)] = true
	}
	for _, c := range columns[:len(l.left)] {
		if c.Right < 0 || c.isKey {
			continue
		}
		kept := l.column(c.Left, -1)
		kept.Name = c.Name + "_left"
		for n := 2; taken[colname.Fold(kept.Name)]; n++ {
			kept.Name = fmt.Sprintf("%s_left_%d", c.Name, n)
		}
		taken[colname.Fold(kept.Name)] = true
		columns = append(columns, kept)
	}
	return columns
}

func (l layout) listed(field outputField) (column, error) {
	left, leftMiss := l.left.Lookup(field.Field)
	right, rightMiss := l.right.Lookup(field.Field)
	switch field.Side {
	case leftSide:
		right, rightMiss = -1, nil
	case rightSide:
		left, leftMiss = -1, nil
	default:
		if key, found := l.keyOf(left, right); found {
			return key, nil
		}
	}
	var misses []string
	if leftMiss != nil {
		misses = append(misses, fmt.Sprintf("the left side has %v", leftMiss))
	}
	if rightMiss != nil {
		misses = append(misses, fmt.Sprintf("the right side has %v", rightMiss))
	}
	if misses == nil {
		return l.column(left, right), nil
	}
	if field.Side == eitherSide {
		misses = append(misses, `side = "either" takes a column that both sides have, or one of a pair of plain keys`)
	}
	return column{}, sdk.Failf(codeColumns, "%s", strings.Join(misses, "\n"))
}

// keyOf returns the pair of plain keys that has both columns, or else one of them, under that one's name.
func (l layout) keyOf(left, right int) (column, bool) {
	if slices.Contains(l.keyPairs, [2]int{left, right}) {
		return l.column(left, right), true
	}
	if at := slices.IndexFunc(l.keyPairs, func(pair [2]int) bool { return pair[0] == left }); at >= 0 {
		return l.column(left, l.keyPairs[at][1]), true
	}
	if at := slices.IndexFunc(l.keyPairs, func(pair [2]int) bool { return pair[1] == right }); at >= 0 {
		key := l.column(l.keyPairs[at][0], right)
		key.Name = l.right[right].Name
		return key, true
	}
	return column{}, false
}
