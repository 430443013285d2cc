package redact

import (
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

var neverEscaped = regexp.MustCompile(`^[0-9A-Za-z]$`)

// spellings returns the ways in which URLs, JSON, Go, SQL, CSV and HTML write a character, also inside a quoted text.
func spellings(character string) []string {
	if neverEscaped.MatchString(character) {
		return []string{character}
	}
	var percent, units string
	for _, b := range []byte(character) {
		percent += fmt.Sprintf("%%%02X", b)
	}
	for _, unit := range utf16.Encode([]rune(character)) {
		units += fmt.Sprintf(`\u%04X`, unit)
	}
	inJSON, _ := json.Marshal(character) // a text always encodes
	ways := []string{
		character, percent, strings.ToLower(percent), strings.ReplaceAll(percent, "%", "%25"), units, strings.ToLower(units),
		string(inJSON[1 : len(inJSON)-1]), quoted(character), html.EscapeString(character),
	}
	switch {
	case character == " ":
		ways = append(ways, "+", "%2B")
	case strings.TrimSpace(character) == "":
		ways = append(ways, " ")
	case character == `"`:
		ways = append(ways, `""`, "&quot;")
	case character == "'":
		ways = append(ways, "''", `\'`, "&#x27;")
	case character == "/":
		ways = append(ways, `\/`)
	}
	for _, way := range ways {
		ways = append(ways, quoted(way))
	}
	slices.Sort(ways)
	return slices.Compact(ways)
}

func quoted(text string) string {
	text = strconv.Quote(text)
	return text[1 : len(text)-1]
}
