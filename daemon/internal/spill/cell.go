package spill

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// cellCodec writes single cells, so that one can be read without decoding a batch. Styles stay in memory.
type cellCodec struct {
	styles  []*table.Style
	numbers map[table.Style]uint64
}

// append writes 0 for a null or else the value's length plus one, then the value, then its style's number.
func (c *cellCodec) append(dst []byte, cells *table.Column, row int) []byte {
	var room [48]byte
	content := room[:0]
	switch v := cells.Value(row); {
	case v.IsNull():
		return binary.AppendUvarint(append(dst, 0), c.number(cells.Style(row)))
	case v.Type().IsList():
		for i := range v.List().Len() {
			content = c.append(content, v.List(), i)
		}
	case v.Type() == table.Decimal:
		content = v.Decimal().Append(content)
	case cells.Offsets() != nil:
		content = append(content, v.Text()...)
	default:
		content = binary.AppendVarint(content, v.Int()) // a bool or float too is held as its bits
	}
	dst = append(binary.AppendUvarint(dst, uint64(len(content))+1), content...)
	return binary.AppendUvarint(dst, c.number(cells.Style(row)))
}

func (c *cellCodec) number(style *table.Style) uint64 {
	if style == nil {
		return 0
	}
	if c.numbers[*style] == 0 {
		c.styles = append(c.styles, style)
		c.numbers[*style] = uint64(len(c.styles))
	}
	return c.numbers[*style]
}

// split takes the first cell off encoded. The content is nil for a null.
func split(encoded []byte) (content []byte, style uint64, rest []byte) {
	length, size := binary.Uvarint(encoded)
	if rest = encoded[size:]; length > 0 {
		content, rest = rest[:length-1], rest[length-1:]
	}
	style, size = binary.Uvarint(rest)
	return content, style, rest[size:]
}

// read adds the first cell of encoded to a builder, and returns the rest.
func (c *cellCodec) read(into *table.Builder, typ table.Type, encoded []byte) []byte {
	content, style, rest := split(encoded)
	bits, _ := binary.Varint(content)
	switch {
	case content == nil:
		into.Append(table.Value{})
	case typ.IsList():
		elems := table.NewBuilder(typ.Elem(), 0)
		for len(content) > 0 {
			content = c.read(elems, typ.Elem(), content)
		}
		into.Append(table.ListValue(elems.Finish()))
	case typ == table.Decimal:
		d, _ := table.ParseDec(string(content))
		into.Append(table.DecimalValue(d))
	case typ == table.Bool:
		into.Append(table.BoolValue(bits != 0))
	case typ == table.Float:
		into.Append(table.FloatValue(math.Float64frombits(uint64(bits))))
	case typ == table.Int:
		into.Append(table.IntValue(bits))
	case typ == table.Date:
		into.Append(table.DateValue(time.Unix(bits*24*60*60, 0).UTC()))
	case typ.IsTime():
		into.Append(convert.Time(typ, bits))
	default:
		into.AppendColumn(table.NewTexts(typ, []int32{0, int32(len(content))}, content, nil))
	}
	if style > 0 {
		into.SetStyle(c.styles[style-1])
	}
	return rest
}
