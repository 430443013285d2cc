package table

import "slices"

// Take returns the cells at the given rows, with their styles. A negative row gives null.
func (c *Column) Take(rows []int32) *Column {
	if c.n == 0 || (c.typ == Null && c.styles == nil) {
		return NewNulls(c.typ, len(rows))
	}
	taken := &Column{
		typ: c.typ, n: len(rows), nulls: takeNulls(c.nulls, rows),
		bools: gather(c.bools, rows), ints: gather(c.ints, rows), highs: gather(c.highs, rows),
		scales: gather(c.scales, rows), floats: gather(c.floats, rows), styles: gather(c.styles, rows),
	}
	if c.offsets == nil {
		return taken
	}
	taken.offsets = make([]int32, len(rows)+1)
	size := 0
	for i, row := range rows {
		if row >= 0 {
			size += int(c.offsets[row+1] - c.offsets[row])
		}
		taken.offsets[i+1] = int32(size)
	}
	if total := offset(size); c.elems != nil {
		taken.elems = c.elems.Take(c.elementRows(rows, total))
	} else {
		taken.data = c.takeData(rows, size)
	}
	return taken
}

func gather[T any](values []T, rows []int32) []T {
	if values == nil {
		return nil
	}
	gathered := make([]T, len(rows))
	for i, row := range rows {
		if row >= 0 {
			gathered[i] = values[row]
		}
	}
	return gathered
}

func takeNulls(nulls []bool, rows []int32) []bool {
	if nulls == nil && !slices.ContainsFunc(rows, func(row int32) bool { return row < 0 }) {
		return nil
	}
	taken := make([]bool, len(rows))
	for i, row := range rows {
		taken[i] = row < 0 || (nulls != nil && nulls[row])
	}
	return taken
}

func (c *Column) takeData(rows []int32, size int) []byte {
	// Most cells are short, and one fixed-size move beats a call to copy; the slack takes the overshoot.
	const short = 16
	data, at := make([]byte, size+short), 0
	for _, row := range rows {
		if row < 0 {
			continue
		}
		start, end := int(c.offsets[row]), int(c.offsets[row+1])
		if end-start <= short && start+short <= len(c.data) {
			*(*[short]byte)(data[at:]) = [short]byte(c.data[start:])
		} else {
			copy(data[at:], c.data[start:end])
		}
		at += end - start
	}
	return data[:size]
}

func (c *Column) elementRows(rows []int32, total int32) []int32 {
	elements := make([]int32, 0, total)
	for _, row := range rows {
		if row < 0 {
			continue
		}
		for element := c.offsets[row]; element < c.offsets[row+1]; element++ {
			elements = append(elements, element)
		}
	}
	return elements
}
