package csv

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestUnescapeHalvesQuotesWhereverTheyFall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var want strings.Builder
		for range random.IntN(40) {
			want.WriteString([]string{`"`, `"`, "a", "bcd", "efghijklm"}[random.IntN(5)])
		}
		content := []byte(strings.ReplaceAll(want.String(), `"`, `""`))
		if got := string(content[:unescape(content)]); got != want.String() {
			t.Fatalf("got %s, want %s", got, want.String())
		}
	}
}
