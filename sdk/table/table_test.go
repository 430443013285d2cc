package table_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func value(typ, json string) table.Value { return sdktest.Table("v:"+typ, json).Column(0).Value(0) }

func TestCanonicalText(t *testing.T) {
	for want, v := range map[string]table.Value{
		"1.5": value("decimal", "1.50"), "100": value("decimal", "1e2"), "-0.001": value("decimal", "-0.0010"),
		"12345678901234567890123456789": value("decimal", "12345678901234567890123456789.000"),
		"1000000000000000000000":        value("float", "1e21"), "0": table.FloatValue(math.Copysign(0, -1)),
		"0001-01-01": value("date", `"0001-01-01"`), "1969-12-31T23:59:59.5Z": value("timestamp", `"1970-01-01T00:59:59.5+01:00"`),
		"AAE=": table.BytesValue([]byte{0, 1}), `{"a":[1.0]}`: value("json", `{ "a": [1.0] }`), "x": value("json", `"x"`),
		"[1.5,null]": value("list<decimal>", "[1.50, null]"), `["a\"\n"]`: value("list<text>", `["a\"\n"]`),
	} {
		if got := v.String(); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

// Values in one group match each other, and no others.
var keyGroups = [][]table.Value{
	{value("int", "1"), value("decimal", "1.00"), value("float", "1"), value("text", `"1"`), value("json", "1.0"), value("json", `"1"`)},
	{value("text", `"001"`)}, {value("text", `"1.0"`)}, {value("text", `"+1"`)}, {value("text", `"a"`)}, {value("text", `"A"`)},
	{value("decimal", "0.10"), value("float", "0.1"), value("text", `"0.1"`)},
	{value("int", "0"), value("decimal", "-0.0"), table.FloatValue(math.Copysign(0, -1))},
	{value("int", "9007199254740993"), value("decimal", "9007199254740993.000000")}, {value("float", "9007199254740992")},
	{value("decimal", "18446744073709551617"), value("text", `"18446744073709551617"`)},
	{value("bool", "true"), value("text", `"true"`)},
	{value("date", `"1970-01-02"`), value("timestamp", `"1970-01-02T00:00:00Z"`)},
	{value("date", `"2026-03-01"`), value("text", `"2026-03-01"`)},
	{value("timestamp", `"2026-03-01T00:00:01Z"`), value("text", `"2026-03-01T00:00:01Z"`)}, {value("text", `"2026-03-01 00:00:01"`)},
	{value("list<int>", "[1]"), value("list<decimal>", "[1.0]"), value("json", "[1]")},
}

func TestTheKeyRuleIsTheSameForValuesAndIndexes(t *testing.T) {
	groups := append(slices.Clone(keyGroups), []table.Value{{}, table.TextValue("")})
	for i, group := range groups {
		for j, other := range groups {
			for _, a := range group {
				for _, b := range other {
					want, one := i == j && i < len(keyGroups), table.Repeat(table.IntValue(1), 1)
					alone := table.NewIndex(table.Repeat(a, 1)).First(table.Repeat(b, 1))[0] == 0
					composite := table.NewIndex(one, table.Repeat(a, 1)).First(one, table.Repeat(b, 1))[0] == 0
					if table.Matches(a, b) != want || alone != want || composite != want {
						t.Errorf("%s %s and %s %s: %t, %t, %t; want %t", a.Type(), a, b.Type(), b, table.Matches(a, b), alone, composite, want)
					}
				}
			}
		}
	}
}

func TestThePartsOfAKeyStayApart(t *testing.T) {
	keys := sdktest.Table("a:text, b:text", `"ab", "c"`, `"a", "bc"`, `"ab", "c"`, `"abc", ""`).Columns()
	if got := table.NewKeySet(table.Text, table.Text).Add(keys...); !slices.Equal(got, []int32{0, 1, 0, -1}) {
		t.Fatal(got)
	}
}

func TestAnIndexAgreesWithAMap(t *testing.T) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[int64][]int32{}
	keys := make([]int64, 20_000)
	for row := range keys {
		keys[row] = random.Int64N(8000) << 32
		want[keys[row]] = append(want[keys[row]], int32(row))
	}
	ints := table.NewInts(table.Int, keys, nil)
	texts, _ := ints.Widen(table.Text)
	for _, index := range []*table.Index{table.NewIndex(ints), table.NewIndex(texts)} {
		first := index.First(texts)
		for row, key := range index.Find(ints) {
			if !slices.Equal(index.Rows(key), want[keys[row]]) || first[row] != want[keys[row]][0] {
				t.Fatalf("row %d: %v, want %v", row, index.Rows(key), want[keys[row]])
			}
		}
	}
}

// The keys drift, jump and fill their gaps, so that a set goes from dense to hashed and back.
func TestWholeNumbersKeepTheirNumbersHoweverTheyAreSpread(t *testing.T) {
	for seed := range uint64(300) {
		random, want, set := rand.New(rand.NewPCG(seed, 1)), map[int64]int32{}, table.NewKeySet(table.Int)
		centre := []int64{0, 1 << 40, math.MinInt64 + 50, math.MaxInt64 - 50}[seed%4]
		for range 30 {
			centre += random.Int64N(41) - 20
			keys, spread := make([]int64, random.IntN(40)), int64(1)<<random.IntN(1+int(seed%12))
			nulls := make([]bool, len(keys))
			for i := range keys {
				keys[i], nulls[i] = centre+random.Int64N(2*spread)-spread, random.IntN(9) == 0
				if nulls[i] && seed%3 == 0 {
					keys[i] = random.Int64()
				}
			}
			column := table.NewInts(table.Int, keys, nulls)
			before, found, added := int32(len(want)), set.Find(column), set.Add(column)
			for i, key := range keys {
				number, known := want[key]
				if nulls[i] {
					number = -1
				} else if !known {
					number, want[key] = int32(len(want)), int32(len(want))
				}
				if added[i] != number || (number < before && found[i] != number) || (number >= before && found[i] != -1) {
					t.Fatalf("seed %d: %d was found as %d and added as %d, want %d", seed, key, found[i], added[i], number)
				}
			}
			if set.Len() != len(want) || set.Size() > 1000+120*(len(want)+40) {
				t.Fatalf("seed %d: %d keys in %d bytes, want %d", seed, set.Len(), set.Size(), len(want))
			}
		}
	}
}

func TestTakeSliceAndConcatKeepEveryCell(t *testing.T) {
	const header = "b:bool, d:decimal, t:text, l:list<text>, n:null"
	rows := []string{`true, 1.50, "a text of more than sixteen bytes", ["x",null], null`, `null, null, null, null, null`, `false, -123456789012345678901234567890, "", [], null`}
	whole := sdktest.Table(header, rows...)
	got := table.Concat(whole.Schema(), sdktest.Table(header, rows[0]), whole.Slice(1, 3), whole.Slice(0, 0), whole.Take([]int32{2, -1, 0}))
	if want := sdktest.Table(header, rows[0], rows[1], rows[2], rows[2], rows[1], rows[0]); sdktest.Format(got) != sdktest.Format(want) {
		t.Fatal(sdktest.Format(got))
	}
}

func TestDatesAgreeWithTheTimePackage(t *testing.T) {
	for day := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 10_000; day = day.AddDate(0, 0, 37) {
		text := day.Format(time.DateOnly)
		if days, ok := table.ParseDate(text); !ok || days != day.Unix()/86_400 || table.DateValue(day).String() != text {
			t.Fatalf("%s gave %d and %s", text, days, table.DateValue(day))
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2024-02-29", "2100-02-29", "2026-03-01T09:30:00.1234560+01:00", "2026-03-01T09:30:00.1234567Z", "2026-03-01 09:30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := time.Parse(time.DateOnly, text)
		if _, ok := table.ParseDate(text); ok != (err == nil) {
			t.Fatalf("%q as a date: %t, but the time package says %v", text, ok, err)
		}
		micros, ok := table.ParseTimestamp(text)
		if want, err := time.Parse(time.RFC3339Nano, text); err == nil && ok && !want.Equal(time.UnixMicro(micros)) {
			t.Fatalf("%q gave %s", text, time.UnixMicro(micros))
		}
	})
}

func FuzzParseDec(f *testing.F) {
	for _, seed := range []string{"1.50", "-.5", "1e37", "1e38", "0e99", "1.5E-37", strings.Repeat("9", 38), strings.Repeat("9", 39), "."} {
		f.Add(seed, "2.0")
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		x, okX := table.ParseDec(a)
		y, okY := table.ParseDec(b)
		if !okX || !okY {
			return
		}
		exact := func(text string) *big.Rat { r, _ := new(big.Rat).SetString(text); return r }
		nearest, _ := exact(a).Float64()
		again, fits := table.DecFromBig(x.BigCoefficient(), x.Scale())
		if exact(x.String()).Cmp(exact(a)) != 0 || x.Compare(y) != exact(a).Cmp(exact(b)) || x.Normalize().Compare(x) != 0 || x.Float() != nearest || !fits || again != x {
			t.Fatalf("%q gave %s, which compares %d with %s", a, x, x.Compare(y), y)
		}
	})
}
