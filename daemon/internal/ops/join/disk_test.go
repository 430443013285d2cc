package join_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// A part has several blocks only once its table has several MiB, which no drawn table has.
func TestARowThatMatchedInAnEarlierBlockIsNotAlsoUnmatched(t *testing.T) {
	var left, right, want []string
	for key := range 600 {
		left = append(left, fmt.Sprint(key))
		if key%3 == 0 {
			want = append(want, fmt.Sprintf("%d, null", key))
			continue
		}
		right, want = append(right, fmt.Sprintf("%d, %q", key, strings.Repeat("x", 20_000))), append(want, fmt.Sprintf("%d, %[1]d", key))
	}
	result := flowtest.Flow{
		Text: `[nodes.it]
type = "join"
from = ["a", "b"]
joinType = "left"
keys = [{ left = "l", right = "r" }]
[nodes.save]
type = "capture"
from = "it"
merge = 'select("l", "r")'`,
		Sources: map[string]*table.Batch{"a": sdktest.Table("l:int", left...), "b": sdktest.Table("r:int, wide:text", right...)},
		Options: engine.Options{BatchRows: 50, Memory: 1},
	}.Run(t.Context(), t)
	if result.Status != engine.Succeeded || !strings.Contains(result.Log, "joined on disk") {
		t.Fatal(result.Log)
	}
	if got := result.Captured["save"]; sdktest.Format(got) != sdktest.Format(sdktest.Table("l:int, r:int", want...)) {
		t.Errorf("got %d rows, which are not the %d wanted", got.Len(), len(want))
	}
}
