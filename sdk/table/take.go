package table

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
	taken.offsets = c.appendOffsets(make([]int32, 1, len(rows)+1), rows)
	if total := taken.offsets[len(rows)]; c.elems != nil {
		taken.elems = c.elems.Take(c.elementRows(rows, total))
	} else {
		taken.data = c.appendData(nil, rows, int(total))
	}
	return taken
}

func gather[T any](values []T, rows []int32) []T {
	if values == nil {
		return nil
	}
	return appendGathered(make([]T, 0, len(rows)), values, rows)
}

func appendGathered[T any](dst, values []T, rows []int32) []T {
	if values == nil {
		return dst
	}
	dst = doubled(dst, len(rows))[:len(dst)+len(rows)]
	added := dst[len(dst)-len(rows):][:len(rows)]
	for i, row := range rows {
		switch {
		case uint(row) < uint(len(values)):
			added[i] = values[row]
		case row < 0:
			added[i] = *new(T)
		default:
			panic("table: a row past the column's end was taken")
		}
	}
	return dst
}

func takeNulls(nulls []bool, rows []int32) []bool {
	if nulls == nil && !hasNegative(rows) {
		return nil
	}
	taken := make([]bool, len(rows))
	for i, row := range rows {
		taken[i] = row < 0 || (nulls != nil && nulls[row])
	}
	return taken
}

func hasNegative(rows []int32) bool {
	var all int32
	for ; len(rows) >= 8; rows = rows[8:] {
		all |= rows[0] | rows[1] | rows[2] | rows[3] | rows[4] | rows[5] | rows[6] | rows[7]
	}
	for _, row := range rows {
		all |= row
	}
	return all < 0
}

// appendOffsets adds where each of the rows ends, if they follow the last of dst.
func (c *Column) appendOffsets(dst, rows []int32) []int32 {
	size, from := int(dst[len(dst)-1]), c.offsets
	dst = doubled(dst, len(rows))[:len(dst)+len(rows)]
	added := dst[len(dst)-len(rows):][:len(rows)]
	for i, row := range rows {
		if row >= 0 {
			size += int(from[row+1] - from[row])
		}
		added[i] = int32(size)
	}
	offset(size)
	return dst
}

// appendData adds the rows' bytes, which bring dst to that size.
func (c *Column) appendData(dst []byte, rows []int32, size int) []byte {
	// Most cells are short, and one fixed-size move beats a call to copy; the slack takes the overshoot.
	const short = 32
	at, offsets, from := len(dst), c.offsets, c.data
	dst = doubled(dst, size+short-at)[:size+short]
	for _, row := range rows {
		if row < 0 {
			continue
		}
		start, end := int(offsets[row]), int(offsets[row+1])
		if end-start <= short && start+short <= len(from) {
			to, cell := (*[short]byte)(dst[at:]), (*[short]byte)(from[start:])
			*(*[short / 2]byte)(to[:]), *(*[short / 2]byte)(to[short/2:]) = [short / 2]byte(cell[:]), [short / 2]byte(cell[short/2:])
		} else {
			copy(dst[at:], from[start:end])
		}
		at += end - start
	}
	return dst[:size]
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
