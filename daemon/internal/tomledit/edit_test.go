package tomledit

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

const sample = `title = "t" # kept

# About a.
[nodes.a]
type  =  "x"   # odd spacing
rows = [
  { n = 1.50 }, # ]
]

[nodes.a.email]
to = '''a
[b]'''

# About b.
[nodes."b c"]
retry = { attempts = 2, delay = "1s" }
match.p = {}

[[test]]
x = 1
[[test]]
x = 2026-01-01 10:00:00
`

func TestOnlyWhatIsConcernedChanges(t *testing.T) {
	for _, c := range []struct{ path, value, old, now string }{
		{"nodes/a/type", `"y"`, `=  "x"   #`, `=  "y"   #`},
		{"nodes/a/rows/0/n", "2", "1.50", "2"},
		{"nodes/a/rows", "[]", "[\n  { n = 1.50 }, # ]\n]", "[]"},
		{"nodes/a/path", `"p"`, "# ]\n]\n", "# ]\n]\npath = \"p\"\n"},
		{"nodes/a/email", "{}", "\n[nodes.a.email]\nto = '''a\n[b]'''\n", "email = {}\n"},
		{"nodes/b c/retry/more", "1", `"1s" }`, `"1s", more = 1 }`},
		{"nodes/b c/match/p/k", "1", "{}", "{ k = 1 }"},
		{"nodes/b c/match/q", "1", "{}\n", "{}\nmatch.q = 1\n"},
		{"nodes/d/type", `"z"`, "10:00:00\n", "10:00:00\n\n[nodes.d]\ntype = \"z\"\n"},
		{"schedule/cron", `"c"`, "10:00:00\n", "10:00:00\n\n[schedule]\ncron = \"c\"\n"},
		{"audit", "true", "# kept\n", "# kept\naudit = true\n"},
		{"test/1/x", "3", "2026-01-01 10:00:00", "3"},
		{"nodes/b c/retry/attempts", "", "attempts = 2, ", ""},
		{"nodes/b c/retry/delay", "", `, delay = "1s"`, ""},
		{"nodes/a", "", sample[strings.Index(sample, "\n# About a"):strings.Index(sample, "\n# About b")], ""},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			text, path := strings.ReplaceAll(sample, "\n", lineEnd), strings.Split(c.path, "/")
			got, err := Set(text, path, c.value)
			if c.value == "" {
				got, err = Delete(text, path)
			}
			if want := strings.ReplaceAll(strings.Replace(sample, c.old, c.now, 1), "\n", lineEnd); got != want {
				t.Errorf("%s: %v\n%s", c.path, err, got)
			}
		}
	}
	if got, err := Set(sample, []string{"title"}, "1\nother = 2"); err == nil {
		t.Error(got)
	}
}

func FuzzASetValueReadsBackAndTheRestStays(f *testing.F) {
	f.Add(sample, "a\"'\\\n")
	f.Add("", "'''")
	f.Add("\uFEFF[t]\nk = \"\"\"a\"\"\"\"\n[t.u]", "x")
	f.Fuzz(func(t *testing.T, text, value string) {
		edited, err := Set(text, []string{"new key"}, Text(value))
		if err != nil || !utf8.ValidString(value) || strings.Contains(text, "\r") {
			return
		}
		before, after := map[string]any{}, map[string]any{}
		_, _ = toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &before), toml.Unmarshal([]byte(strings.TrimPrefix(edited, "\uFEFF")), &after)
		if before["new key"] = value; fmt.Sprint(before) != fmt.Sprint(after) {
			t.Fatalf("%q became %q", text, edited)
		}
	})
}
