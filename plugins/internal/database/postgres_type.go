package database

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

const (
	moneyOID = 790
	// A modifier of a text or numeric type counts the four bytes of a value's header.
	modifierHeader = 4
	// longestName is in bytes. Postgres cuts a longer one short.
	longestName = 63
)

// columnOf says what a type holds. Any type that weft lacks is its text.
func (p *postgresConn) columnOf(ctx context.Context, oid uint32, modifier int) (column, error) {
	c := column{typ: table.Text}
	precision := 6
	if modifier >= 0 {
		precision = min(modifier&0xffff, precision)
	}
	switch oid {
	case pgtype.TextOID, pgtype.UUIDOID:
	case pgtype.BoolOID:
		c.typ = table.Bool
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID:
		c.typ = table.Int
	case pgtype.Float4OID:
		c.typ, c.limits = table.Float, []limit{singlePrecision}
	case pgtype.Float8OID:
		c.typ = table.Float
	case pgtype.NumericOID:
		c.typ = table.Decimal
		if modifier >= modifierHeader {
			c.limits = []limit{places(numericScale(modifier))}
		}
	case pgtype.DateOID:
		c.typ = table.Date
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		c.typ = table.Timestamp
		if precision < 6 {
			c.limits = []limit{secondPlaces(precision)}
		}
		if oid == pgtype.TimestampOID {
			c.typ = table.Datetime
		}
	case pgtype.ByteaOID:
		c.typ = table.Bytes
	case pgtype.JSONOID, pgtype.JSONBOID:
		c.typ = table.JSON
	case pgtype.VarcharOID, pgtype.BPCharOID:
		if modifier >= modifierHeader {
			c.limits = []limit{characters(modifier - modifierHeader)}
		}
	case pgtype.NameOID:
		c.limits = []limit{only(func(v table.Value) bool { return len(v.Text()) <= longestName }, "is too long for the type name")}
	case pgtype.QCharOID:
		c.limits = []limit{only(func(v table.Value) bool { return len(v.Text()) <= 1 }, "is longer than one byte")}
	case pgtype.TimeOID:
		c.limits = []limit{secondPlaces(precision), only(func(v table.Value) bool { return !strings.ContainsAny(v.Text(), "+-Zz/") }, "would lose its date or zone as a time")}
	case pgtype.TimetzOID:
		c.limits = []limit{secondPlaces(precision)}
	case pgtype.IntervalOID:
		const everyField = 0x7fff
		c.limits = []limit{secondPlaces(precision)}
		if modifier >= 0 && modifier>>16 != everyField {
			c.limits = unwritable("an interval of only some fields")
		}
	case moneyOID:
		c.limits = unwritable("money")
	default:
		return p.derivedColumn(ctx, oid, modifier)
	}
	return c, nil
}

// numericScale is in eleven bits, with a sign.
func numericScale(modifier int) int { return ((modifier-modifierHeader)&0x7ff ^ 0x400) - 0x400 }

func postgresCapacity(oid uint32, modifier int) capacity {
	switch limited := modifier >= 0; {
	case oid == pgtype.Int2OID:
		return intOf(15, true)
	case oid == pgtype.Int4OID:
		return intOf(31, true)
	case oid == pgtype.Int8OID:
		return intOf(63, true)
	case oid == pgtype.Float4OID:
		return capacity{typ: table.Float, places: singleDigits}
	case oid == pgtype.DateOID:
		return capacity{typ: table.Date}
	case limited && oid == pgtype.NumericOID && numericScale(modifier) >= 0:
		return capacity{typ: table.Decimal, whole: (modifier-modifierHeader)>>16 - numericScale(modifier), places: numericScale(modifier)}
	case limited && oid == pgtype.TimestampOID:
		return capacity{typ: table.Datetime, places: modifier}
	case limited && oid == pgtype.TimestamptzOID:
		return capacity{typ: table.Timestamp, places: modifier}
	case limited && oid == pgtype.VarcharOID:
		return capacity{typ: table.Text, length: modifier - modifierHeader}
	}
	return capacity{}
}

func unwritable(kind string) []limit {
	return []limit{func(table.Value) error {
		return fmt.Errorf("weft does not write %s, which Postgres may round without a word", kind)
	}}
}

// derivedColumn looks through domains and arrays.
func (p *postgresConn) derivedColumn(ctx context.Context, oid uint32, modifier int) (column, error) {
	rows, err := p.texts(ctx, `SELECT typtype = 'd', CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, typtypmod
		FROM pg_catalog.pg_type WHERE oid = $1 AND (typtype = 'd' OR (typoutput = 'pg_catalog.array_out'::regproc AND typdelim = ','))`, fmt.Sprint(oid))
	if err != nil || len(rows) == 0 {
		return column{typ: table.Text}, err
	}
	inner, _ := strconv.ParseUint(rows[0][1], 10, 32)
	if rows[0][0] == "t" {
		modifier, _ = strconv.Atoi(rows[0][2])
		return p.columnOf(ctx, uint32(inner), modifier)
	}
	c, err := p.columnOf(ctx, uint32(inner), modifier)
	if c.typ.IsList() {
		return column{typ: table.Text}, err
	}
	c.typ = table.ListOf(c.typ)
	return c, err
}

// parameterType types a value as its literal would be. The type of a text or a list is left to the server to infer.
func parameterType(v table.Value) uint32 {
	if v.Type() == table.Int && v.Int() >= math.MinInt32 && v.Int() <= math.MaxInt32 {
		return pgtype.Int4OID
	}
	return map[table.Type]uint32{
		table.Bool: pgtype.BoolOID, table.Int: pgtype.Int8OID, table.Decimal: pgtype.NumericOID, table.Float: pgtype.Float8OID,
		table.Date: pgtype.DateOID, table.Datetime: pgtype.TimestampOID, table.Timestamp: pgtype.TimestamptzOID,
		table.Bytes: pgtype.ByteaOID, table.JSON: pgtype.JSONBOID,
	}[v.Type()]
}

func postgresType(typ table.Type) string {
	switch typ.Depth() {
	case 0:
		return [...]string{
			table.Null: "text", table.Bool: "boolean", table.Int: "bigint", table.Decimal: "numeric", table.Float: "double precision",
			table.Text: "text", table.Date: "date", table.Datetime: "timestamp", table.Timestamp: "timestamptz", table.Bytes: "bytea", table.JSON: "json",
		}[typ]
	case 1:
		return postgresType(typ.Elem()) + "[]"
	}
	return "json" // an array's rows must all be of one length
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// appendPostgres writes a value other than null as Postgres reads it.
func appendPostgres(dst []byte, v table.Value) []byte {
	switch typ := v.Type(); {
	case typ == table.Decimal:
		return v.Decimal().Append(dst)
	case typ == table.Float:
		return strconv.AppendFloat(dst, v.Float(), 'g', -1, 64)
	case typ == table.JSON:
		return append(dst, v.Text()...)
	case typ == table.Bytes:
		return hex.AppendEncode(append(dst, `\x`...), []byte(v.Text()))
	case !typ.IsList():
		return v.AppendCanonical(dst)
	}
	dst = append(dst, '{')
	for i := range v.List().Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch elem := v.List().Value(i); {
		case elem.IsNull():
			dst = append(dst, "NULL"...)
		case elem.Type().IsList():
			dst = appendPostgres(dst, elem)
		default:
			dst = append(dst, `"`+arrayEscapes.Replace(string(appendPostgres(nil, elem)))+`"`...)
		}
	}
	return append(dst, '}')
}

func parsePostgres(text string, typ table.Type) (table.Value, error) {
	switch {
	case typ == table.Bool:
		return table.BoolValue(text == "t"), nil
	case typ == table.Bytes:
		digits, isHex := strings.CutPrefix(text, `\x`)
		data, err := hex.DecodeString(digits)
		if !isHex {
			err = errors.New("the bytes are not in hex")
		}
		return table.BytesValue(data), err
	case typ.IsList():
		return parseArray(text, typ.Elem())
	case typ == table.Timestamp:
		// Before a zone had standard time, its offset had seconds.
		if t, err := time.Parse("2006-01-02 15:04:05.999999-07:00:00", text); err == nil {
			return table.TimestampValue(t), nil
		}
	}
	return parseCell(text, typ)
}

func decodeTimestamp(data []byte) (table.Value, error) {
	const first, end = -62_135_596_800_000_000 - microsTo2000, 253_402_300_800_000_000 - microsTo2000 // the years 1 and 10000
	if len(data) != 8 {
		return table.Value{}, errors.New("the column's type changed while the query ran")
	}
	micros := int64(binary.BigEndian.Uint64(data))
	if micros < first || micros >= end {
		return table.Value{}, errors.New("the time is infinity, BC or past 9999")
	}
	return convert.Time(table.Timestamp, micros+microsTo2000), nil
}

func parseArray(text string, typ table.Type) (table.Value, error) {
	if !strings.HasPrefix(text, "{") || strings.HasPrefix(text, "{{") {
		return table.Value{}, errors.New("the array has several dimensions or does not start at 1, so it is no list")
	}
	elems := table.NewBuilder(typ, 0)
	for rest := text[1:]; len(rest) > 1; {
		n := max(strings.IndexAny(rest, ",}"), 0)
		elem := rest[:n]
		if rest[0] == '"' {
			var plain []byte
			for n = 1; n < len(rest)-1 && rest[n] != '"'; n++ {
				if rest[n] == '\\' {
					n++
				}
				plain = append(plain, rest[n])
			}
			elem, n = string(plain), n+1
		}
		var v table.Value
		if rest[0] == '"' || elem != "NULL" {
			var err error
			if v, err = parsePostgres(elem, typ); err != nil {
				return v, err
			}
		}
		elems.Append(v)
		rest = rest[min(n+1, len(rest)):]
	}
	return table.ListValue(elems.Finish()), nil
}
