package formula

import (
	"encoding/binary"

	"github.com/weft/weft/internal/nfc"
	"github.com/weft/weft/sdk/table"
)

func distinct(c *call, in *cursor) step {
	keys := c.args
	if len(keys) == 0 {
		keys = []*node{c.wholeRow()}
	}
	rows, claim := c.newKeyedRows(keys, in), c.held.claim()
	seen, fits := rows.newKeySet(), true
	// Once the keys so far fill memory they only weed rows out, and the rest are told apart on disk.
	onDisk := lazily(func() step {
		return rows.byKey(c, rows.schema, func(shuffle table.Writer) {
			for batch := rows.next(); batch != nil; batch = rows.next() {
				var unseen []int32
				for row, key := range seen.Find(rows.keysOf(batch)...) {
					if key < 0 {
						unseen = append(unseen, int32(row))
					}
				}
				interrupt(shuffle.Write(keep(batch, unseen)))
			}
			seen = nil
			claim.Release()
		}, func(part table.Reader, out table.Writer) error {
			seen := rows.newKeySet()
			return table.Each(part, func(batch *table.Batch) error {
				return out.Write(keep(rows.positioned(batch), firsts(seen, rows.keysOf(batch))))
			})
		})
	})
	return func() *table.Batch {
		if !fits {
			return onDisk()
		}
		batch := rows.next()
		if batch == nil {
			claim.Release()
			return nil
		}
		kept := firsts(seen, rows.keysOf(batch))
		fits = claim.Resize(2 * int64(seen.Size()))
		return keep(rows.rowsOf(batch), kept)
	}
}

// firsts adds keys to a set, and returns the rows whose key is new or empty.
func firsts(seen *table.KeySet, keys []*table.Column) (rows []int32) {
	next := int32(seen.Len())
	for row, key := range seen.Add(keys...) {
		if key < 0 || key == next {
			rows = append(rows, int32(row))
		}
		if key == next {
			next++
		}
	}
	return rows
}

// wholeRow gives a key that is never empty, and is the same for rows that are the same in every cell.
func (c *call) wholeRow() *node {
	row := *c
	row.level, row.args = rowLevel, make([]*node, len(c.schema))
	for i := range row.args {
		row.args[i] = c.printable(c.column(i))
	}
	return row.computes(table.Text, func(in *operands) *table.Column {
		offsets := make([]int32, in.n+1)
		var data []byte
		for i := range in.n {
			data = append(data, 0)
			for arg := range in.args {
				data = appendIdentity(data, in.value(arg, i))
			}
			in.afford(len(data))
			offsets[i+1] = int32(len(data))
		}
		return table.NewTexts(table.Text, offsets, data, nil)
	})
}

// appendIdentity writes bytes that are equal for two cells of one column exactly when == holds between them.
// Each ends in its own length, so they cannot run into each other.
func appendIdentity(dst []byte, v table.Value) []byte {
	start := len(dst)
	if !v.IsNull() {
		if dst = v.AppendCanonical(append(dst, 1)); !nfc.Holds(dst[start:]) {
			dst = nfc.Append(dst[:start], string(dst[start:]))
		}
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(len(dst)-start))
}
