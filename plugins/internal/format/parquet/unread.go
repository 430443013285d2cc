package parquet

import (
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// CanSkip reports whether a column may stay unread without hiding anything but damage.
func (f *File) CanSkip(at int, info sdk.Info) bool {
	column, field := f.columns[at], f.schema[at]
	field.FitsFloat = info.Wanted.Widened && f.FitsFloat(at)
	return info.Skips(field) && !column.mayBeRefused() && f.mayHaveValues(column)
}

// mayBeRefused reports whether a sound file can hold a value that weft cannot.
func (c *field) mayBeRefused() bool {
	return slices.ContainsFunc(c.leaves, func(l *leaf) bool {
		decimal, isDecimal := l.column.LogicalType().(schema.DecimalLogicalType)
		return holdsNanoseconds(l.column) || (isDecimal && decimal.Precision() > table.MaxDigits)
	})
}

func (f *File) mayHaveValues(column *field) bool {
	for group := range f.reader.NumRowGroups() {
		if stats := f.statistics(group, column.leaves[0]); stats == nil || !stats.HasNullCount() || stats.NumValues() > 0 {
			return true
		}
	}
	return false
}

// FitsFloat reports whether a column is sure to hold numbers that survive as floats.
func (f *File) FitsFloat(at int) bool {
	const floatLimit = 1e15
	l := f.columns[at].leaves[0]
	if f.columns[at].shape != single || !l.typ.IsNumber() {
		return false
	}
	if decimal, isDecimal := l.column.LogicalType().(schema.DecimalLogicalType); isDecimal {
		return decimal.Precision() <= cell.FloatDigits
	}
	for group := range f.reader.NumRowGroups() {
		if least, most, ok := f.bounds(group, l); !ok || least.Type() != table.Int || least.Int() <= -floatLimit || most.Int() >= floatLimit {
			return false
		}
	}
	return true
}

// statistics returns nil where the file has none, or its writer is known to get them wrong.
func (f *File) statistics(group int, l *leaf) (stats metadata.TypedStatistics) {
	defer func() { _ = recover() }() // the library panics on some damaged ones
	if chunk, err := f.reader.MetaData().RowGroup(group).ColumnChunk(l.index); err == nil {
		if isSet, _ := chunk.StatsSet(); isSet {
			stats, _ = chunk.Statistics()
		}
	}
	return stats
}

// bounds returns values that none in a row group lies outside.
func (f *File) bounds(group int, l *leaf) (least, most table.Value, ok bool) {
	stats := f.statistics(group, l)
	if stats == nil || !stats.HasMinMax() {
		return least, most, false
	}
	var leastErr, mostErr error
	switch stats := stats.(type) {
	case *metadata.Int32Statistics:
		least, leastErr = l.fromInt(int64(stats.Min()))
		most, mostErr = l.fromInt(int64(stats.Max()))
	case *metadata.Int64Statistics:
		least, leastErr = l.fromInt(stats.Min())
		most, mostErr = l.fromInt(stats.Max())
	case *metadata.FixedLenByteArrayStatistics:
		if l.typ == table.Decimal {
			least, leastErr = l.fromBytes(stats.Min())
			most, mostErr = l.fromBytes(stats.Max())
		}
	case *metadata.ByteArrayStatistics:
		least, leastErr = l.fromBytes(stats.Min())
		most, mostErr = l.fromBytes(stats.Max())
	case *metadata.Float64Statistics:
		least, most = table.FloatValue(stats.Min()), table.FloatValue(stats.Max())
	}
	// A time of day is stored as a number, and read as a text.
	_, isClock := l.column.LogicalType().(schema.TimeLogicalType)
	return least, most, leastErr == nil && mostErr == nil && !least.IsNull() && !most.IsNull() && !isClock
}

// CanFilter reports whether rows may stay unread without hiding anything but damage.
func (f *File) CanFilter(filters []sdk.Filter) bool {
	return !slices.ContainsFunc(f.columns, (*field).mayBeRefused) && !slices.ContainsFunc(filters, func(filter sdk.Filter) bool {
		typ := f.typeOf(filter.Column)
		if filter.Other == "" {
			return typ == table.Null || !canCompare(typ, filter)
		}
		other := f.typeOf(filter.Other)
		return (!typ.IsNumber() || !other.IsNumber()) && (typ != other || (!typ.IsTime() && typ != table.Text))
	})
}

// typeOf is Null for a column that is missing or nested.
func (f *File) typeOf(name string) table.Type {
	if at := f.schema.Find(name); at >= 0 && f.columns[at].shape == single {
		return f.schema[at].Type
	}
	return table.Null
}

// excludes reports whether no row of a group can pass all the filters.
func (f *File) excludes(group int, filters []sdk.Filter) bool {
	return slices.ContainsFunc(filters, func(filter sdk.Filter) bool {
		least, most, ok := f.bounds(group, f.columns[f.schema.Find(filter.Column)].leaves[0])
		return ok && isOutside(filter, least, most)
	})
}
