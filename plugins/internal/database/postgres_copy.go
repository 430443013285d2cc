package database

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft/weft/sdk/table"
)

// copyPiece is small enough for a socket's buffer, so that the server works on one while the next is encoded.
const copyPiece = 60 << 10

var errZeroByte = errors.New("the character U+0000 cannot be stored in Postgres")

// A cellWriter appends a value of its column's type, other than null.
type cellWriter func(dst []byte, v table.Value) ([]byte, error)

// copyEncoder writes the data of COPY. The binary format saves the server much work, but needs every type to be known.
type copyEncoder struct {
	columns []column
	binary  []cellWriter // nil for the text format
	scratch []byte
}

func newCopyEncoder(columns []column) *copyEncoder {
	e := &copyEncoder{columns: columns}
	for _, c := range columns {
		write := binaryWriters[c.oid]
		if write == nil {
			return &copyEncoder{columns: columns}
		}
		e.binary = append(e.binary, write)
	}
	return e
}

func (e *copyEncoder) format() string {
	if e.binary != nil {
		return "binary"
	}
	return "text"
}

func (e *copyEncoder) encode(out io.Writer, rows Rows) error {
	var data, trailer []byte
	appendCell := e.appendText
	if e.binary != nil {
		data, trailer, appendCell = []byte("PGCOPY\n\xff\r\n\x00"+"\x00\x00\x00\x00\x00\x00\x00\x00"), []byte{0xff, 0xff}, e.appendBinary
	}
	var row int64
	err := rows.Each(func(batch *table.Batch) error {
		for r := range batch.Len() {
			row++
			for i, from := range batch.Columns() {
				v, err := e.columns[i].fit(from.Value(r))
				if err == nil {
					data, err = appendCell(data, i, v)
				}
				if err != nil {
					return badCell(e.columns[i].name, row, err)
				}
			}
			if len(data) >= copyPiece {
				if _, err := out.Write(data); err != nil {
					return err
				}
				data = data[:0]
			}
		}
		return nil
	})
	if err == nil {
		_, err = out.Write(append(data, trailer...))
	}
	return err
}

var copyEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func (e *copyEncoder) appendText(dst []byte, i int, v table.Value) ([]byte, error) {
	if v.IsNull() {
		dst = append(dst, `\N`...)
	} else {
		e.scratch = appendPostgres(e.scratch[:0], v)
		for _, c := range e.scratch {
			if c == 0 {
				return dst, errZeroByte
			} else if escape := copyEscapes[c]; escape != 0 {
				dst, c = append(dst, '\\'), escape
			}
			dst = append(dst, c)
		}
	}
	if i == len(e.columns)-1 {
		return append(dst, '\n'), nil
	}
	return append(dst, '\t'), nil
}

func (e *copyEncoder) appendBinary(dst []byte, i int, v table.Value) (_ []byte, err error) {
	if i == 0 {
		dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.columns)))
	}
	// A length of -1 means null.
	dst = append(dst, 0xff, 0xff, 0xff, 0xff)
	if !v.IsNull() {
		start := len(dst)
		dst, err = e.binary[i](dst, v)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst, err
}

// Postgres counts time from 2000.
const (
	daysTo2000   = 10_957
	microsTo2000 = daysTo2000 * 86_400_000_000
)

var binaryWriters = map[uint32]cellWriter{
	pgtype.BoolOID: writeInt(1, 0), pgtype.Int2OID: writeInt(2, 0), pgtype.Int4OID: writeInt(4, 0), pgtype.Int8OID: writeInt(8, 0),
	pgtype.DateOID: writeInt(4, daysTo2000), pgtype.TimestampOID: writeInt(8, microsTo2000), pgtype.TimestamptzOID: writeInt(8, microsTo2000),
	pgtype.TextOID: writeText, pgtype.VarcharOID: writeText, pgtype.BPCharOID: writeText, pgtype.JSONOID: writeText,
	pgtype.NumericOID: writeNumeric,
	pgtype.JSONBOID:   func(dst []byte, v table.Value) ([]byte, error) { return writeText(append(dst, 1), v) }, // after its version
	pgtype.ByteaOID:   func(dst []byte, v table.Value) ([]byte, error) { return append(dst, v.Text()...), nil },
	pgtype.Float4OID: func(dst []byte, v table.Value) ([]byte, error) {
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(v.Float()))), nil
	},
	pgtype.Float8OID: func(dst []byte, v table.Value) ([]byte, error) {
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(v.Float())), nil
	},
}

func writeInt(size int, zero int64) cellWriter {
	spare := uint(64 - 8*size)
	return func(dst []byte, v table.Value) ([]byte, error) {
		n := v.Int() - zero
		if n > v.Int() || n<<spare>>spare != n {
			return dst, fmt.Errorf("%s is out of the column's range", v)
		}
		return binary.BigEndian.AppendUint64(dst, uint64(n<<spare))[:len(dst)+size], nil
	}
}

func writeText(dst []byte, v table.Value) ([]byte, error) {
	if strings.IndexByte(v.Text(), 0) >= 0 {
		return dst, errZeroByte
	}
	return append(dst, v.Text()...), nil
}

// writeNumeric gives a count of groups, the first one's power of 10,000, a sign, the scale, and groups of four digits.
func writeNumeric(dst []byte, v table.Value) ([]byte, error) {
	var buffer [table.MaxDigits + 4]byte
	digits, scale, sign := v.Decimal().Append(buffer[:0]), v.Decimal().Scale(), 0
	if digits[0] == '-' {
		digits, sign = digits[1:], 0x4000
	}
	whole := len(digits)
	if point := bytes.IndexByte(digits, '.'); point >= 0 {
		digits, whole = append(digits[:point], digits[point+1:]...), point
	}
	before, after := (whole+3)/4, (scale+3)/4
	for _, field := range [...]int{before + after, before - 1, sign, scale} {
		dst = binary.BigEndian.AppendUint16(dst, uint16(field))
	}
	for start := whole - 4*before; start < len(digits); start += 4 {
		var group uint16
		for at := start; at < start+4; at++ {
			group *= 10
			if at >= 0 && at < len(digits) {
				group += uint16(digits[at] - '0')
			}
		}
		dst = binary.BigEndian.AppendUint16(dst, group)
	}
	return dst, nil
}
