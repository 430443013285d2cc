package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/klauspost/compress/s2"

	"github.com/weft/weft/internal/nfc"
	"github.com/weft/weft/sdk/table"
)

// chunk is what the footer says of one column's pages in one row group.
type chunk struct {
	entries                    int64
	dictionarySize, size, bare int64 // bare is the size before compression
	pages                      int32
	statistics                 metadata.EncodedStatistics
}

// chunkEncoder writes pages itself, since the library's writer takes several times as long, and adds no checksums.
type chunkEncoder struct {
	chunk
	scale  int
	stored []byte

	shredded     shredded
	positions    []int32
	page, packed []byte
}

// encode appends a page for each part of a column to stored.
func (e *chunkEncoder) encode(stored []byte, parts []*table.Column, scale int) ([]byte, chunk) {
	e.chunk, e.scale, e.stored = chunk{}, scale, stored
	dictionary, positions := e.dictionaryOf(parts)
	var extent extent
	if dictionary != nil {
		every := countUp(make([]int32, dictionary.Len()))
		e.page = e.appendPlain(e.page[:0], dictionary, every)
		e.finishPage(dictionaryPage, dictionary.Len(), parquet.Encodings.Plain)
		e.dictionarySize = e.size
		extent.add(dictionary, every)
	}
	nulls := 0
	for i, part := range parts {
		cells, s, depth := e.shredded.fill(part), &e.shredded, part.Type().Depth()
		if e.page = e.page[:0]; depth > 0 {
			e.appendLevels(s.repeats, depth)
		}
		e.appendLevels(s.defines, 2*depth+1)
		encoding := parquet.Encodings.Plain
		if dictionary == nil {
			e.page = e.appendPlain(e.page, cells, s.cells)
			extent.add(cells, s.cells)
		} else {
			for at, cell := range s.cells {
				positions[i][at] = positions[i][cell]
			}
			width := max(1, bits.Len(uint(dictionary.Len()-1)))
			encoding, e.page = parquet.Encodings.RLEDict, appendHybrid(append(e.page, byte(width)), positions[i][:len(s.cells)], width)
		}
		e.finishPage(dataPage, len(s.defines), encoding)
		e.entries, e.pages, nulls = e.entries+int64(len(s.defines)), e.pages+1, nulls+len(s.defines)-len(s.cells)
	}
	e.statistics.SetNullCount(int64(nulls))
	if !extent.least.IsNull() && !extent.isUnknown {
		e.statistics.SetMin(e.statistic(extent.least)).SetMax(e.statistic(extent.most))
	}
	return e.stored, e.chunk
}

// dictionaryOf returns the different values and each cell's position among them, or nil unless they are few.
func (e *chunkEncoder) dictionaryOf(parts []*table.Column) (_ *table.Column, positions [][]int32) {
	const mostBytes, sample = 1 << 20, 1 << 12
	typ := parts[0].Type()
	if typ != table.Text && typ != table.Int && typ != table.Decimal && !typ.IsTime() {
		return nil, nil
	}
	values, rows, keyType := table.NewBuilder(typ, 0), 0, typ
	if typ == table.Decimal {
		keyType = table.Int
	}
	// Empty text is no key, so it has the first position and the others follow.
	known, first := table.NewKeySet(keyType), int32(oneIf(typ == table.Text))
	hasEmpty := false
	if typ == table.Text {
		values.Append(table.TextValue(""))
	}
	for _, part := range parts {
		keys := e.exactKeys(part)
		if keys == nil {
			return nil, nil
		}
		numbers, fresh := known.Add(keys), e.positions[:0]
		for row := range numbers {
			if numbers[row] += first; int(numbers[row]) == values.Len()+len(fresh) {
				fresh = append(fresh, int32(row))
			} else if !hasEmpty && numbers[row] < first && !part.IsNull(row) {
				hasEmpty = true
			}
		}
		values.AppendRows(part, fresh)
		e.positions, positions, rows = fresh, append(positions, numbers), rows+part.Len()
		if values.Size() > mostBytes || (rows >= sample && values.Len() > rows*9/10) {
			return nil, nil
		}
	}
	dictionary := values.Finish()
	if known.Len() == 0 || known.Len() > rows/2 {
		return nil, nil
	}
	if typ == table.Text && !hasEmpty { // or the statistics would count it
		every := countUp(make([]int32, dictionary.Len()))
		every[0] = 1
		dictionary = dictionary.Take(every)
	}
	return dictionary, positions
}

// exactKeys returns keys that match only where the stored values are the same, or nil.
func (e *chunkEncoder) exactKeys(c *table.Column) *table.Column {
	switch coefficients, scales, fits := c.Decimals(); {
	case c.Type() == table.Text && !nfc.Holds(c.Data()[c.Offsets()[0]:c.Offsets()[c.Len()]]), !fits:
		return nil
	case c.Type() == table.Decimal:
		for row, scale := range scales {
			if int(scale) != e.scale && !c.IsNull(row) {
				return nil
			}
		}
		return table.NewInts(table.Int, coefficients, c.Nulls())
	}
	return c
}

func (e *chunkEncoder) appendLevels(levels []int32, highest int) {
	start := len(e.page)
	e.page = appendHybrid(append(e.page, 0, 0, 0, 0), levels, bits.Len(uint(highest)))
	binary.LittleEndian.PutUint32(e.page[start:], uint32(len(e.page)-start-4))
}

func (e *chunkEncoder) appendPlain(dst []byte, c *table.Column, cells []int32) []byte {
	switch ints := c.Ints(); c.Type() {
	case table.Null:
	case table.Bool:
		flags := make([]int32, len(cells))
		for i, cell := range cells {
			flags[i] = int32(oneIf(c.Bools()[cell]))
		}
		return appendPacked(dst, flags, 1, (len(flags)+7)/8)
	case table.Date:
		for _, cell := range cells {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(ints[cell]))
		}
	case table.Int, table.Datetime, table.Timestamp:
		for _, cell := range cells {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(ints[cell]))
		}
	case table.Float:
		for _, cell := range cells {
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(c.Floats()[cell]))
		}
	case table.Decimal:
		for _, cell := range cells {
			dst = appendCoefficient(dst, c.Decimal(int(cell)), e.scale)
		}
	case table.Text, table.Bytes, table.JSON:
		for _, cell := range cells {
			text := c.Text(int(cell))
			dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
		}
	}
	return dst
}

func (e *chunkEncoder) statistic(v table.Value) []byte {
	c := table.Repeat(v, 1)
	if c.Offsets() != nil {
		return []byte(v.Text())
	}
	return e.appendPlain(nil, c, []int32{0})
}

// finishPage compresses the page, and stores it under a PageHeader of parquet.thrift.
func (e *chunkEncoder) finishPage(pageType, values int, encoding parquet.Encoding) {
	// A field starts with its id's distance from the last, and its type.
	const nextNumber, stop = 1<<4 | thrift.COMPACT_I32, 0
	appendNumbers := func(numbers ...int) {
		for _, n := range numbers {
			e.stored = binary.AppendVarint(append(e.stored, nextNumber), int64(int32(n)))
		}
	}
	start := len(e.stored)
	e.packed = s2.EncodeSnappy(e.packed[:cap(e.packed)], e.page)
	appendNumbers(pageType, len(e.page), len(e.packed), int(crc32.ChecksumIEEE(e.packed)))
	if pageType == dictionaryPage {
		e.stored = append(e.stored, (dictionaryHeaderField-checksumField)<<4|thrift.COMPACT_STRUCT)
		appendNumbers(values, int(encoding))
	} else {
		e.stored = append(e.stored, (dataHeaderField-checksumField)<<4|thrift.COMPACT_STRUCT)
		appendNumbers(values, int(encoding), int(parquet.Encodings.RLE), int(parquet.Encodings.RLE))
	}
	e.stored = append(e.stored, stop, stop)
	header := int64(len(e.stored) - start)
	e.stored, e.size, e.bare = append(e.stored, e.packed...), e.size+header+int64(len(e.packed)), e.bare+header+int64(len(e.page))
}
