package parquet

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/sdk/table"
)

func holdsNanoseconds(column *schema.Column) bool {
	logical, isTime := column.LogicalType().(schema.TimestampLogicalType)
	return column.PhysicalType() == parquet.Types.Int96 || (isTime && logical.TimeUnit() == schema.TimeUnitNanos)
}

// readTimesAs takes the type that the user gave to the leaf's column, or Null.
func (l *leaf) readTimesAs(given table.Type) {
	if !holdsNanoseconds(l.column) || l.typ == table.Null {
		return
	}
	l.cutsNanos = given != table.Null
	if given == table.Text || given == table.JSON {
		l.typ, l.spellsNanos = table.Text, true
	}
}

// withNanoseconds deals with the digits that the value which has just been read could not hold.
func (l *leaf) withNanoseconds(v table.Value) (table.Value, error) {
	switch {
	case l.spellsNanos && l.nanos == 0:
		return table.TextValue(v.String()), nil
	case l.spellsNanos:
		clock, hasZone := strings.CutSuffix(v.String(), "Z")
		seconds, _, _ := strings.Cut(clock, ".")
		text := strings.TrimRight(fmt.Sprintf("%s.%09d", seconds, int64(v.Time().Nanosecond())+l.nanos), "0")
		if hasZone {
			text += "Z"
		}
		return table.TextValue(text), nil
	case l.cutsNanos:
		return v, nil
	}
	return v, fmt.Errorf(`the time is finer than a microsecond; in types, give the column "text" to keep every digit, or %q to cut it`, v.Type())
}
