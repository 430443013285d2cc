package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/redact"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

func secrets(values ...string) *redact.Secrets {
	var s redact.Secrets
	for _, value := range values {
		s.Add(value)
	}
	return &s
}

func inJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

var encoders = map[string]func(string) string{
	"query": url.QueryEscape, "segment": url.PathEscape, "Go": strconv.Quote, "JSON": inJSON, "HTML": html.EscapeString,
	"weft's query":  func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") },
	"path":          func(s string) string { return (&url.URL{Path: s}).EscapedPath() },
	"query twice":   func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
	"quoted JSON":   func(s string) string { return strconv.Quote(inJSON(s)) },
	"weft's JSON":   func(s string) string { return string(table.TextValue(s).AppendJSON(nil)) },
	"SQL":           func(s string) string { return strings.ReplaceAll(s, "'", "''") },
	"single spaces": func(s string) string { return strings.Join(strings.Fields(s), " ") },
}

func FuzzAnEncodedSecretIsHidden(f *testing.F) {
	for _, middle := range []string{" ", "a b/c?d&e=f+g", `%25\\"'<é😀`, "\r\n\t  \x00", "\xff"} {
		f.Add(middle)
	}
	f.Fuzz(func(t *testing.T, middle string) {
		secret := "QZ" + middle + "XJ"
		s := secrets(secret)
		for name, encode := range encoders {
			if name == "weft's JSON" && strings.ToValidUTF8(secret, "") != secret {
				continue // a cell is always valid
			}
			if got := s.Hide(encode("(" + secret + ")")); strings.Contains(got, "QZ") || strings.Contains(got, "XJ") {
				t.Errorf("%s: %s", name, got)
			}
		}
	})
}

func TestWhatACutLeavesIsHidden(t *testing.T) {
	secret := "Zq 7" + strings.Repeat(`k9"Lm/2x`, 20) + "tail"
	s := secrets(secret)
	for text, want := range map[string]string{
		convert.Show(table.TextValue(secret)):                           `"[secret]…"`,
		convert.Show(table.TextValue(strings.Repeat(".", 75) + secret)): `"` + strings.Repeat(".", 75) + `[secret]…"`,
		fmt.Sprintf("%.40q is bad", secret):                             `"[secret]" is bad`,
		url.QueryEscape(secret[:9]) + "...":                             "[secret]...",
		"…" + secret[100:] + " was last":                                "…[secret] was last",
		"Zq 7 is too little to tell":                                    "Zq 7 is too little to tell",
	} {
		if got := s.Hide(text); got != want || s.Holds(text) {
			t.Errorf("%s became %s", text, got)
		}
	}
	if !s.Holds(inJSON(secret)) {
		t.Error("the whole secret is not found")
	}
}

func TestBasicAuthenticationIsHidden(t *testing.T) {
	for _, user := range []string{"a", "ab", "abc"} {
		header := base64.StdEncoding.EncodeToString([]byte(user + ":correct horse"))
		if got := secrets("correct horse").Hide(header); !strings.Contains(got, "[secret]") || len(got) > len("[secret]")+10 {
			t.Errorf("%s became %s", header, got)
		}
	}
}

func TestTheHostOfASecretAddressStays(t *testing.T) {
	s := secrets("https://hooks.example.com/services/T0/B0/hush")
	const said = "POST https://hooks.example.com: 404 for "
	if got := s.Hide(said + "https://hooks.example.com/services/T0…"); got != said+"[secret]…" {
		t.Error(got)
	}
}

func BenchmarkHide(b *testing.B) {
	s, text := secrets("sk_live_4eC39HqLyjWDarjtT1zdp7dc"), strings.Repeat("1042,Quay & Mill,https://example.com/tasks/7,2026-03-01\n", 1<<14)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Hide(text)
	}
}
