package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

const secondsPerDay = 86_400

func nanosIn(unit schema.TimeUnitType) int64 {
	switch unit {
	case schema.TimeUnitMillis:
		return 1e6
	case schema.TimeUnitMicros:
		return 1e3
	}
	return 1
}

// intMeaning returns the type of a column that is stored as integers, and how to read one.
func (l *leaf) intMeaning() (table.Type, func(int64) (table.Value, error)) {
	switch logical := l.column.LogicalType().(type) {
	case schema.DecimalLogicalType:
		return table.Decimal, func(n int64) (table.Value, error) {
			return table.DecimalValue(table.NewDec(n, int(logical.Scale()))), nil
		}
	case schema.DateLogicalType:
		return table.Date, func(days int64) (table.Value, error) {
			return convert.Date(days), nil
		}
	case schema.TimeLogicalType:
		return table.Text, func(n int64) (table.Value, error) {
			switch day := secondsPerDay * 1e9 / nanosIn(logical.TimeUnit()); {
			case n == day: // as DuckDB and Postgres allow
				return table.TextValue("24:00:00"), nil
			case n < 0 || n > day:
				return table.Value{}, errors.New("the time of day is out of range")
			}
			return table.TextValue(time.Unix(0, n*nanosIn(logical.TimeUnit())).UTC().Format("15:04:05.999999999")), nil
		}
	case schema.TimestampLogicalType:
		nanos, typ := nanosIn(logical.TimeUnit()), table.Datetime
		if logical.IsAdjustedToUTC() {
			typ = table.Timestamp
		}
		return typ, func(n int64) (table.Value, error) {
			if nanos == 1e6 && (n > math.MaxInt64/1000 || n < math.MinInt64/1000) {
				return table.Value{}, errors.New("the timestamp is out of range")
			}
			l.nanos = (n%1000*nanos%1000 + 1000) % 1000
			return convert.Time(typ, time.Unix(n/(1e9/nanos), n%(1e9/nanos)*nanos).UnixMicro()), nil
		}
	case schema.IntLogicalType:
		if !logical.IsSigned() && logical.BitWidth() == 64 {
			return table.Decimal, func(n int64) (table.Value, error) { return table.DecimalValue(table.NewDec128(0, uint64(n), 0)), nil }
		}
		if !logical.IsSigned() {
			return table.Int, func(n int64) (table.Value, error) { return table.IntValue(int64(uint32(n))), nil }
		}
	}
	return table.Int, func(n int64) (table.Value, error) { return table.IntValue(n), nil }
}

// fromInt96 reads the nanoseconds of a Julian day. Its sum wraps around just as Spark's did when it wrote them.
func (l *leaf) fromInt96(stored parquet.Int96) (table.Value, error) {
	const julian1970 = 2_440_588
	nanos, day := int64(binary.LittleEndian.Uint64(stored[:8])), int64(int32(binary.LittleEndian.Uint32(stored[8:])))
	l.nanos = max(nanos%1000, 0)
	return table.TimestampValue(time.UnixMicro((day-julian1970)*secondsPerDay*1e6 + nanos/1000)), nil
}

// bytesMeaning returns the type of a column that is stored as bytes, and how to read a value.
func bytesMeaning(logical schema.LogicalType) (table.Type, func([]byte) (table.Value, error)) {
	switch logical := logical.(type) {
	case schema.StringLogicalType, schema.EnumLogicalType:
		return table.Text, func(b []byte) (table.Value, error) {
			if !utf8.Valid(b) {
				return table.Value{}, errNotUTF8
			}
			return table.TextValue(unsafe.String(unsafe.SliceData(b), len(b))), nil
		}
	case schema.JSONLogicalType:
		return table.JSON, func(b []byte) (table.Value, error) {
			if !utf8.Valid(b) {
				return table.Value{}, errNotUTF8
			}
			return table.JSONValue(b)
		}
	case schema.UUIDLogicalType:
		return table.Text, func(b []byte) (table.Value, error) {
			return table.TextValue(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])), nil
		}
	case schema.Float16LogicalType:
		return table.Float, func(b []byte) (table.Value, error) { return fromFloat32(float16.FromLEBytes(b).Float32()) }
	case schema.DecimalLogicalType:
		return table.Decimal, func(b []byte) (table.Value, error) { return decimalOf(b, int(logical.Scale())) }
	}
	return table.Bytes, func(b []byte) (table.Value, error) { return table.BytesValue(b), nil }
}

var errNotUTF8 = errors.New("the text is not UTF-8; correct it where the file is written")

// decimalOf reads a coefficient in two's complement, highest byte first.
func decimalOf(stored []byte, scale int) (table.Value, error) {
	var sign byte
	if len(stored) > 0 && stored[0] >= 0x80 {
		sign = 0xff
	}
	for len(stored) > 1 && stored[0] == sign && stored[1]&0x80 == sign&0x80 {
		stored = stored[1:]
	}
	if len(stored) <= 8 && scale <= table.MaxDigits {
		n := int64(int8(sign))
		for _, b := range stored {
			n = n<<8 | int64(b)
		}
		return table.DecimalValue(table.NewDec(n, scale)), nil
	}
	coefficient := new(big.Int).SetBytes(stored)
	if sign != 0 {
		coefficient.Sub(coefficient, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	// A wider type, such as BigQuery's with 38 places, mostly holds zeros that can go.
	for rest := new(big.Int); len(stored) <= 64 && scale <= 128; scale-- {
		if number, ok := table.DecFromBig(coefficient, scale); ok {
			return table.DecimalValue(number), nil
		}
		coefficient.QuoRem(coefficient, big.NewInt(10), rest)
		if scale == 0 || rest.Sign() != 0 {
			break
		}
	}
	return table.Value{}, fmt.Errorf("the decimal has more than %d digits; write it as text", table.MaxDigits)
}
