package tomledit

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

const sample = `title = "t" # kept

# About a.
[nodes.a]
type  =  "x"   # odd spacing
rows = [ # all of them
  { n = 1.50 }, # ]
  # The second.
  { n = 0x10 },
]

[nodes.a.email]
to = '''a
[b]'''

# About b.
[nodes."b c"]
retry = { attempts = 2, delay = '1s' }
match.p = {}

[[test]]
x = 1
y = 2

# Later.
[[test]]
x = 2026-01-01 10:00:00
`

func valueOf(t testing.TB, written string) Value {
	document, err := Parse("v = " + written)
	if err != nil {
		t.Fatal(err)
	}
	var given Value // as a client gives it, with no trace of the text that it came from
	encoded, _ := json.Marshal(document.Members[0].Value)
	if err := json.Unmarshal(encoded, &given); err != nil {
		t.Fatal(err)
	}
	return given
}

func TestOnlyWhatIsConcernedChanges(t *testing.T) {
	first, second := "  { n = 1.50 }, # ]\n", "  # The second.\n  { n = 0x10 },\n"
	for _, c := range []struct{ path, value, old, now string }{
		{"nodes/a/type", `"y"`, `=  "x"   #`, `=  "y"   #`},
		{"nodes/a/rows/0/n", "2", "1.50", "2"},
		{"nodes/a/rows", "[]", first + second, ""},
		{"nodes/a/rows", "[{n=0x10}, {n=1.50}]", first + second, second + first},
		{"nodes/a/rows", "[{n=1.50}, 7, {n=0x10}]", first, first + "  7,\n"},
		{"nodes/a/rows/0", "", first, ""},
		{"nodes/a/path", `"p"`, "},\n]\n", "},\n]\npath = \"p\"\n"},
		{"nodes/a/email", "{}", "to = '''a\n[b]'''\n", ""},
		{"nodes/a/email", "1", "\n[nodes.a.email]\nto = '''a\n[b]'''\n", "email = 1\n"},
		{"nodes/a/email/to", `"c\nd"`, "a\n[b]", "\nc\nd"},
		{"nodes/b c/retry/more", "1", `'1s' }`, `'1s', more = 1 }`},
		{"nodes/b c/match/p/k", "1", "{}", "{ k = 1 }"},
		{"nodes/b c/match/q", "1", "{}\n", "{}\nmatch.q = 1\n"},
		{"nodes/d/type", `"z"`, "10:00:00\n", "10:00:00\n\n[nodes.d]\ntype = \"z\"\n"},
		{"schedule/cron", `"c"`, "# kept\n", "# kept\n\n[schedule]\ncron = \"c\"\n"},
		{"audit", "true", "# kept\n", "# kept\naudit = true\n"},
		{"test/1/x", "3", "2026-01-01 10:00:00", "3"},
		{"test/0", "{z=1, y=2}", "x = 1\ny = 2\n", "z = 1\ny = 2\n"},
		{"nodes/b c", "{retry={attempts=2, delay='1s'}, to=1, match={p={}}}", "'1s' }\n", "'1s' }\nto = 1\n"},
		{"test/0", "", "\n[[test]]\nx = 1\ny = 2\n", ""},
		{"nodes/b c/retry/attempts", "", "attempts = 2, ", ""},
		{"nodes/b c/retry/delay", "", `, delay = '1s'`, ""},
		{"nodes/a", "", sample[strings.Index(sample, "[nodes.a]"):strings.Index(sample, "\n# About b")], ""},
		{"test/1", "", "\n# Later.\n[[test]]\nx = 2026-01-01 10:00:00\n", ""},
		{"test/0", "{y=2, x=1}", "x = 1\ny = 2\n", "y = 2\nx = 1\n"},
	} {
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			document, _ := Parse(saved(sample))
			path := strings.Split(c.path, "/")
			wanted := document.Without(path...)
			if c.value != "" {
				wanted = document.With(path, valueOf(t, c.value))
			}
			if got, _, err := Update(saved(sample), wanted); got != saved(strings.Replace(sample, c.old, c.now, 1)) {
				t.Errorf("%s = %s: %v\n%s", c.path, c.value, err, got)
			}
		}
	}
}

func TestARenamedKeyKeepsItsPlace(t *testing.T) {
	document, _ := Parse(sample)
	renamed, _ := document.Renamed([]string{"nodes", "a"}, "a z")
	if got, _, err := Update(sample, renamed); got != strings.ReplaceAll(sample, "[nodes.a", `[nodes."a z"`) {
		t.Error(got, err)
	}
	if got, err := document.Renamed([]string{"nodes", "a"}, "b c"); err == nil {
		t.Error(got)
	}
}

func TestJSONLosesNothingAndAddsNothing(t *testing.T) {
	document, _ := Parse(sample)
	var back Value
	if encoded, _ := json.Marshal(document); json.Unmarshal(encoded, &back) != nil || !back.equal(document) {
		t.Error(string(encoded), back)
	}
	for _, wrong := range []string{`{"toml": "1\nother = 2"}`, `{"toml": "'a'"}`, `{"toml": "007"}`, `1`, `null`, `{"entries": [[1, "a"]]}`, `{"entries": ["a"]}`} {
		if json.Unmarshal([]byte(wrong), &back) == nil {
			t.Errorf("%s was read as %s", wrong, back)
		}
	}
}

// Update checks its own result, so a refusal is the failure here.
func TestAnyRunOfChangesFits(t *testing.T) {
	values := []string{`"a"`, `"a\nb'"`, "1.0", "[]", "{}", "[1, 2]", "{ a = 1, b = [{}] }", "[{ a = 1 }, { b = 2 }]"}
	for seed := range uint64(300) {
		random, text := rand.New(rand.NewPCG(seed, 0)), sample
		for range 6 {
			wanted, _ := Parse(text)
			for range 1 + random.IntN(3) {
				var path []string
				for at := wanted; len(at.Members) > 0 && (path == nil || random.IntN(4) > 0); {
					i := random.IntN(len(at.Members))
					path, at = append(path, map[Kind]string{Table: at.Members[i].Key, List: fmt.Sprint(i)}[at.Kind]), at.Members[i].Value
				}
				if choice := random.IntN(3); choice == 0 {
					wanted = wanted.Without(path...)
				} else {
					wanted = wanted.With(append(path, "new")[:max(1, len(path)+choice-1)], valueOf(t, values[random.IntN(len(values))]))
				}
			}
			edited, says, err := Update(text, wanted)
			if err != nil {
				t.Fatalf("seed %d: %v\n%s\n%s", seed, err, text, wanted)
			}
			if parsed, _ := Parse(edited); !says.equal(parsed) {
				t.Fatalf("seed %d: %s is not what this says:\n%s", seed, says, edited)
			}
			text = edited
		}
	}
}

func FuzzASetValueReadsBackAndTheRestStays(f *testing.F) {
	f.Add(sample, "a\"'\\\n")
	f.Add("", "'''")
	f.Add("\uFEFF[t]\nk = \"\"\"a\"\"\"\"\n[t.u]", "x")
	f.Fuzz(func(t *testing.T, text, value string) {
		edited, err := Set(text, []string{"new key"}, TextValue(value))
		if err != nil || !utf8.ValidString(value) || strings.Contains(text, "\r") {
			return
		}
		before, after := map[string]any{}, map[string]any{}
		_, _ = toml.Unmarshal([]byte(Plain(text)), &before), toml.Unmarshal([]byte(Plain(edited)), &after)
		before["new key"] = value
		if fmt.Sprint(before) != fmt.Sprint(after) {
			t.Fatalf("%q became %q", text, edited)
		}
	})
}
