package stray

import (
	"bytes"
	"encoding/binary"

	"github.com/weft/weft/sdk/table"
)

// AddValue counts a cell of any type.
func (t *Tally) AddValue(v table.Value) {
	switch typ := v.Type(); {
	case typ.IsNumber(), typ.IsTime():
		t.Values++
	case typ != table.Null && !t.HasCodes:
		t.AddText(v.String())
	}
}

// AddColumn counts every cell.
func (t *Tally) AddColumn(c *table.Column) {
	typ, offsets, nulls := c.Type(), c.Offsets(), c.Nulls()
	switch {
	case typ.IsNumber(), typ.IsTime():
		t.Values += int64(c.Len())
		for _, isNull := range nulls {
			t.Values -= oneIf(isNull)
		}
	case typ == table.Text && !t.HasCodes && t.first != "" && !hasDigits(c.Data()[offsets[0]:offsets[c.Len()]]):
		for row := range c.Len() {
			t.words += oneIf(offsets[row] != offsets[row+1]) &^ oneIf(c.IsNull(row))
		}
	default:
		for row := 0; row < c.Len() && !t.HasCodes; row++ {
			t.AddValue(c.Value(row))
		}
	}
}

func oneIf(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// hasDigits looks at eight bytes at a time.
func hasDigits(text []byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text) ^ ones*'0'
		if (word-ones*10)&^word&highBits != 0 {
			return true
		}
	}
	return bytes.ContainsAny(text, "0123456789")
}
