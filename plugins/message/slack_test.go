package message

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
)

func TestOnlyTheTemplateWritesSlacksMarkup(t *testing.T) {
	var posted struct{ Text string }
	slack := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _ = json.NewDecoder(r.Body).Decode(&posted) }))
	defer slack.Close()
	// In want, ¦ stands for a zero-width space.
	for _, c := range []struct{ text, value, want string }{
		{"*{{ row.v }}*", "*a* _b_ ~c~ `d`", "*∗a∗ ˍbˍ ∼c∼ ˋdˋ*"},
		{"{{ row.v }}", "https://a.example b.example", "https:¦//a.¦example b.¦example"},
		{"{{ row.v }}", "@here #ops :x: <@U1>", "@¦here #¦ops :¦x: &lt;@¦U1&gt;"},
		{"{{ row.v }}", "> a > b", "¦&gt; a &gt; b"},
		{"{{ row.v }}", "trade_id 1.50 at 09:30: done. Yes!", "trade_id 1.50 at 09:30: done. Yes!"},
		{"{{ row.v | e }} {{ row.v | forceescape }} {{ row.v | tojson }}", "*a*", `∗a∗ ∗a∗ "∗a∗"`},
		{"{% macro m(v) %}_{{ v }}_{% endmacro %}{{ m(row.v) ~ row.v }}", "*", "_∗_∗"},
		{"{{ row.v | safe }}", "*a* b.example", "*a* b.example"},
		{"<{{ row.v }}|open>", "https://a.example/_x|y", "<https://a.example/_x%7Cy|open>"},
		{"<https://a.example|{{ row.v }}>", "*a*>", "<https://a.example|∗a∗&gt;>"},
		{"https://a.example/{{ row.v }}", "_b.csv *c*", "https://a.example/_b.csv ∗c∗"},
		{"<@{{ row.v }}>", "U1", "<@U1>"},
		{"<{{ row.v }}|open>", "!channel", "<¦!channel|open>"},
		{"<{{ row.v }}>", "!here now", "<¦!here now>"},
		{"", "*a* b.example", "v: ∗a∗ b.¦example\n"},
	} {
		_, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
			Rows: sdktest.Table("v:text", fmt.Sprintf("%q", c.value)), Settings: fmt.Sprintf(`{"webhook": %q, "per": "row", "text": %q}`, slack.URL, c.text),
		})
		if got := strings.ReplaceAll(posted.Text, zeroWidthSpace, "¦"); err != nil || !strings.HasSuffix(got, c.want) {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

func FuzzAValueIsNoMarkup(f *testing.F) {
	markup := regexp.MustCompile(`[*~<>\x60\x{FDD0}-\x{FDDA}]|(^|[\W_])_|_($|\W)|://|[.@#]\pL|(?m:^&gt;)`)
	f.Add("<!here> *a* _b_c https://d.example\n> \uFDD0")
	f.Add("#_a")
	f.Fuzz(func(t *testing.T, value string) {
		defuse(value)
		if posted := defuse(markValue(value)); markup.MatchString(posted) {
			t.Fatalf("%q", posted)
		}
	})
}
