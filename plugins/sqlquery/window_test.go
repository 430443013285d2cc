package sqlquery

import (
	"bytes"
	"testing"

	"github.com/weft/weft/sdk/table"
)

func FuzzWindow(f *testing.F) {
	sample := window{column: "at", bound: table.IntValue(4), rows: []imprint{{mark{5, ""}, 1, 2}, {mark{0, "é"}, 3, 4}}}
	f.Add(sample.encode())
	f.Fuzz(func(t *testing.T, notes []byte) {
		read, err := readWindow(notes)
		if err != nil {
			if bytes.Equal(notes, sample.encode()) {
				t.Fatal(err)
			}
			return
		}
		again, err := readWindow(read.encode())
		if err != nil || !bytes.Equal(again.encode(), read.encode()) {
			t.Fatalf("%v came back as %v, %v", read, again, err)
		}
	})
}
