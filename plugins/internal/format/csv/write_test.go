package csv

import (
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestWrite(t *testing.T) {
	for _, c := range []struct {
		rows      *table.Batch
		options   Options
		want, log string
	}{
		{rows: table.NewBatch(nil, nil, 2)},
		{rows: sdktest.Table("a:int, b,c:text"), want: "a,\"b,c\"\n"},
		{
			rows: sdktest.Table("t:text, d:decimal, f:float, l:list<int>, j:json",
				`"", 1.50, 1e300, [1, 2], {"a": 1}`, `null, -0.05, 0.1, null, "x"`, `"a\"b\nc", null, null, [], null`),
			want: "t,d,f,l,j\n\"\",1.50,1e+300,\"[1,2]\",\"{\"\"a\"\":1}\"\n,-0.05,0.1,,x\n\"a\"\"b\nc\",,,[],\n",
		},
		{rows: sdktest.Table("a:text, b:int", `"x,y", 1`, `"x\ty", 2`), options: Options{Delimiter: '\t'}, want: "a\tb\nx,y\t1\n\"x\ty\"\t2\n"},
		{rows: sdktest.Table("a:decimal, b:int", `1.5, 1`), options: Options{Delimiter: '.'}, want: "a.b\n\"1.5\".1\n"},
		{rows: sdktest.Table("a;b:int", `null`, `1`, `null`, `null`), want: "\"a;b\"\n\n1\n\n\"\"\n"},
		{rows: sdktest.Table("a:text", `null`), want: "a\n\"\""},
		{rows: sdktest.Table("a:text", `""`), want: "a\n\"\"\n"},
		{
			rows: sdktest.Table("a:text, n:int", `"-$182.77", 1`, `"+2%", 1`, `"-1 234 €", 1`, `"a;-2;b;", 1`, `"=", 1`, `"-$A$1", 1`), options: Options{SpreadsheetSafe: true},
			want: "a,n\n-$182.77,1\n+2%,1\n-1 234 €,1\na;-2;b;,1\n'=,1\n'-$A$1,1\n", log: "before 2 cells",
		},
		{
			rows: sdktest.Table("a:text, n:int", `"a;=1+1", 1`, `null, 1`, `"=a\t@b;\"=c", 1`, `"a,=1", 1`), options: Options{SpreadsheetSafe: true},
			want: "a,n\na;'=1+1,1\n,1\n\"'=a\t'@b;'\"\"=c\",1\n\"a,=1\",1\n", log: "before 2 cells",
		},
		{rows: sdktest.Table("a:text, n:int", `"a,+b", 1`), options: Options{Delimiter: ';', SpreadsheetSafe: true}, want: "a;n\na,'+b;1\n", log: "before 1 cell"},
		{rows: sdktest.Table("=a:text", `"=1"`), want: "=a\n=1\n"},
		{
			rows:    sdktest.Table("=a:text, n:int", `"=1,2", -1`, `"@x", 1`, `"\tx", 1`, `"\rx", 1`, `"-1+1", 1`, `"+1 (555) 0-1.2,3", 1`, `"-", 1`, `"a=1", 1`),
			options: Options{SpreadsheetSafe: true}, log: "before 6 cells",
			want: "'=a,n\n\"'=1,2\",-1\n'@x,1\n'\tx,1\n\"'\rx\",1\n'-1+1,1\n\"+1 (555) 0-1.2,3\",1\n-,1\na=1,1\n",
		},
	} {
		if c.options.Delimiter == 0 {
			c.options.Delimiter = ','
		}
		var out, log strings.Builder
		count, err := Write(t.Context(), &out, table.NewReader(c.rows.Schema(), c.rows), c.options, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil || count != int64(c.rows.Len()) || out.String() != c.want {
			t.Errorf("got %d rows, %v and %q, want %q", count, err, out.String(), c.want)
		}
		if !strings.Contains(log.String(), c.log) || (c.log == "") != (log.Len() == 0) {
			t.Errorf("the log of %q is %q", c.want, log.String())
		}
	}
}

func TestWhatANullsSlotHoldsIsNotWritten(t *testing.T) {
	data := []byte(`=a"bc` + strings.Repeat(" ", slack))
	rows := table.NewBatch(nil, []*table.Column{table.NewTexts(table.Text, []int32{0, 3, 4, 5}, data, []bool{true, true, false})}, 3)
	p := printer{Options: Options{Delimiter: ',', SpreadsheetSafe: true}}
	if got := string(p.print(rows)); got != "\n\nc\n" || p.guarded != 0 {
		t.Fatalf("got %q, with %d guarded", got, p.guarded)
	}
}

func TestDigitsAgreeWithTheTablePackage(t *testing.T) {
	out := make([]byte, maxValueBytes+slack)
	check := func(end int, want string) {
		if string(out[:end]) != want {
			t.Fatalf("got %s, want %s", out[:end], want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	edges := []int64{0, math.MinInt64, math.MaxInt64, 1e8 - 1, 1e8, 1e16 - 1, -1e16}
	for i := range 50_000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		if i < 100*len(edges) {
			n = edges[i%len(edges)]
		}
		scale := random.IntN(table.MaxDigits + 1)
		check(putDecimal(out, 0, n, scale), table.NewDec(n, scale).String())

		micros := firstDay*microsPerDay + random.Int64N((lastDay-firstDay+1)*microsPerDay)
		micros -= (micros - firstDay*microsPerDay) % int64(powersOfTen[random.IntN(8)])
		check(putTime(out, 0, micros, ' '), table.DatetimeValue(time.UnixMicro(micros).UTC()).String())
	}
	for _, start := range []int64{firstDay, -30_000, lastDay - 80_000} {
		for days := start; days <= start+80_000; days++ {
			want := time.Unix(days*86_400, 0).UTC().Format(time.DateOnly)
			check(putDate(out, 0, days), want)
			if back, ok := plainDate(slices.Clone(out), span{0, 10}); ok == strings.HasSuffix(want, "02-29") || (ok && back != days) {
				t.Fatalf("%s reads back as day %d, %v", want, back, ok)
			}
		}
	}
}
