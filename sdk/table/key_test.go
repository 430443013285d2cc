package table

import (
	"slices"
	"testing"
	"time"
)

func TestAnIndexFindsExactlyWhatMatches(t *testing.T) {
	column := func(typ Type, values ...Value) *Column {
		b := NewBuilder(typ, 0)
		for _, v := range values {
			b.Append(v)
		}
		return b.Finish()
	}
	var texts []Value
	for _, text := range []string{"250", "250.0", "250.00", "250.000", "0250", "250.00", "", "Jos\u00e9", "Jose\u0301", "Jose",
		"2026-07-01 00:30:00", "2026-07-01T00:30:00", "2026-07-01T00:30", "2026-07-01T00:30:00Z", "1e+300", "1e300"} {
		texts = append(texts, TextValue(text))
	}
	at := time.Date(2026, 7, 1, 0, 30, 0, 0, time.UTC)
	columns := []*Column{
		column(Text, texts...), column(Int, IntValue(250)), column(Float, FloatValue(1e300), FloatValue(250)),
		column(Decimal, DecimalValue(NewDec(25000, 2)), DecimalValue(NewDec(2500, 1)), Value{}, DecimalValue(NewDec(25000, 2))),
		column(Datetime, DatetimeValue(at)), column(Timestamp, TimestampValue(at)),
	}
	for c, want := range [][]int32{nil, {0}, {14}, {0, 2, 5}, {10, 11}, {13}} {
		index := NewIndex(columns[0])
		if got := index.Rows(index.Find(columns[c])[0]); c > 0 && !slices.Equal(got, want) {
			t.Errorf("%s matches the texts %v, want %v", columns[c].Value(0), got, want)
		}
	}
	if !Matches(texts[7], texts[8]) || Matches(texts[8], texts[9]) {
		t.Error("the two forms of é are one key, and e is another")
	}
	for _, built := range columns {
		for _, probes := range columns {
			index, hasher := NewIndex(built), NewKeySet(built.Type())
			found, first := index.Find(probes), index.First(probes)
			for probe := range probes.Len() {
				var want []int32
				for row := range built.Len() {
					if Matches(built.Value(row), probes.Value(probe)) {
						want = append(want, int32(row))
						if hasher.Hash(built)[row] != hasher.Hash(probes)[probe] {
							t.Errorf("%s and %s match, but their hashes differ", built.Value(row), probes.Value(probe))
						}
					}
				}
				if got := index.Rows(found[probe]); !slices.Equal(got, want) || first[probe] != append(want, -1)[0] {
					t.Errorf("in a %s column the %s %s finds %v, want %v", built.Type(), probes.Type(), probes.Value(probe), got, want)
				}
			}
		}
	}
}
