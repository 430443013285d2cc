package tagged_test

import (
	"testing"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestEveryTypeComesBack(t *testing.T) {
	row := sdktest.Table("z:null, b:bool, i:int, d:decimal, whole:decimal, f:float, t:text, day:date, at:timestamp, y:bytes, j:json, l:list<date>",
		`null, true, 9007199254740993, 1.50, 2, 1e300, "1", "2026-03-01", "2026-03-01T09:30:00.5Z", "AAE=", {"date":1}, ["2026-03-01",null]`)
	var record table.Record
	for i, field := range row.Schema() {
		record = append(record, table.Named{Name: field.Name, Value: row.Column(i).Value(0)})
	}
	back, err := tagged.ParseRecord(tagged.AppendRecord(nil, record))
	if err != nil || sdktest.Format(back.Batch()) != sdktest.Format(row) {
		t.Fatalf("%v\n%s", err, sdktest.Format(back.Batch()))
	}
}

func FuzzParseValue(f *testing.F) {
	for _, seed := range []string{`[1, 2.50, {"float": "NaN"}]`, `{"json": [1]}`, `{"date": "2026-03-01"}`, `[[["a"]], []]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		value, err := tagged.ParseValue(raw)
		if err != nil {
			return
		}
		if again, err := tagged.ParseValue(tagged.AppendValue(nil, value)); err != nil || again.String() != value.String() {
			t.Fatalf("%s became %s, %v", value, again, err)
		}
	})
}
