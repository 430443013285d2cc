// Package tomledit changes values in a TOML text, and leaves every other line, comment and spelling as it is.
package tomledit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Set gives a path a value, which is written in TOML. A table that is new, at one of the first two levels, gets a header.
func Set(text string, path []string, value string) (string, error) {
	if err := validate("value = " + value); err != nil || len(scanTop("value = "+value)) != 1 || len(path) == 0 {
		return "", fmt.Errorf("%s cannot be %.60q, which is not one TOML value", Key(path...), value)
	}
	return change(text, func(entries []entry) string {
		if at := slices.IndexFunc(entries, func(e entry) bool { return !e.header && slices.Equal(e.path, path) }); at >= 0 {
			return text[:entries[at].value] + matchLineEnds(text, value) + text[entries[at].end:]
		}
		return insert(without(text, path), path, value)
	})
}

// Delete takes a path out, with all that is under it and the comments directly above its header.
func Delete(text string, path []string) (string, error) {
	return change(text, func([]entry) string { return without(text, path) })
}

func change(text string, edit func([]entry) string) (string, error) {
	if err := validate(text); err != nil {
		return "", fmt.Errorf("the file is not valid TOML: %w", err)
	}
	edited := edit(scan(text))
	if err := validate(edited); err != nil {
		return "", errors.New("this change does not fit the way the file is written; make it in the text")
	}
	return edited, nil
}

func validate(text string) error {
	return toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), new(map[string]any))
}

func scanTop(text string) []entry {
	return slices.DeleteFunc(scan(text), func(e entry) bool { return e.inline })
}

func matchLineEnds(text, addition string) string {
	if strings.Contains(text, "\r\n") {
		return strings.ReplaceAll(strings.ReplaceAll(addition, "\r\n", "\n"), "\n", "\r\n")
	}
	return addition
}

func isUnder(path, ancestor []string) bool {
	return len(path) >= len(ancestor) && slices.Equal(path[:len(ancestor)], ancestor)
}

// without cuts from the end, so that the positions of what is still to be cut hold.
func without(text string, path []string) string {
	var doomed []entry
	for _, e := range scan(text) {
		if isUnder(e.path, path) && (len(doomed) == 0 || e.start >= doomed[len(doomed)-1].end) {
			doomed = append(doomed, e)
		}
	}
	for _, e := range slices.Backward(doomed) {
		start, end := extent(text, e)
		text = text[:start] + text[end:]
	}
	return text
}

var (
	commaAfter  = regexp.MustCompile(`^\s*,[ \t]*`)
	commaBefore = regexp.MustCompile(`,\s*$`)
	aboveHeader = regexp.MustCompile(`\n((?:[ \t]*\r?\n)(?:[ \t]*#[^\n]*\n)*)$`)
)

func extent(text string, e entry) (start, end int) {
	if e.inline {
		if after := commaAfter.FindString(text[e.end:]); after != "" {
			return e.start, e.end + len(after)
		}
		return e.start - len(commaBefore.FindString(text[:e.start])), e.end
	}
	start = strings.LastIndexByte(text[:e.start], '\n') + 1
	if above := aboveHeader.FindStringSubmatch(text[:start]); e.header && above != nil {
		start -= len(above[1])
	}
	return start, lineEnd(text, e.end)
}

func lineEnd(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(text)
}

func insert(text string, path []string, value string) string {
	// Its neighbour is the last entry that has the most of the path in common, in a table that the path is in.
	neighbour, shared := entry{}, -1
	for _, e := range scan(text) {
		common := 0
		for common < min(len(e.path), len(path)) && e.path[common] == path[common] {
			common++
		}
		if opens := !e.header && common == len(e.path) && text[e.value] == '{'; opens {
			neighbour, shared = entry{inline: true, depth: common, start: -1, end: e.value + 1}, common
		} else if common >= e.depth && common >= shared {
			neighbour, shared = e, common
		}
	}
	line := Key(path[neighbour.depth:]...) + " = " + value
	at := lineEnd(text, neighbour.end)
	switch {
	case neighbour.start < 0:
		at, line = neighbour.end, " "+line+" "
	case neighbour.inline:
		at, line = neighbour.end, ", "+line
	case len(path) > 1 && shared < min(len(path)-1, 2):
		split := min(len(path)-1, 2)
		at, line = len(text), fmt.Sprintf("\n[%s]\n%s = %s\n", Key(path[:split]...), Key(path[split:]...), value)
	case shared < 0:
		at, line = len(text)-len(strings.TrimPrefix(text, "\uFEFF")), line+"\n\n"
	default:
		line += "\n"
	}
	if text == "" {
		line = strings.TrimSpace(line) + "\n"
	} else if !neighbour.inline && at == len(text) && !strings.HasSuffix(text, "\n") {
		line = "\n" + line
	}
	return text[:at] + matchLineEnds(text, line) + text[at:]
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

// Key writes a dotted key.
func Key(steps ...string) string {
	written := slices.Clone(steps)
	for i, step := range steps {
		if !bareKey.MatchString(step) {
			written[i] = basic(step)
		}
	}
	return strings.Join(written, ".")
}

var unfitForLiteral = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f]|'''|'$`)

// Text writes a text as a person would: over several lines if it has them, and without escapes where it can.
func Text(text string) string {
	switch {
	case unfitForLiteral.MatchString(text):
	case strings.Contains(text, "\n"):
		return "'''\n" + text + "'''"
	case strings.ContainsAny(text, `"\`) && !strings.Contains(text, "'"):
		return "'" + text + "'"
	}
	return basic(text)
}

var escaped = regexp.MustCompile(`["\\\x00-\x1f\x7f]`)

func basic(text string) string {
	return `"` + escaped.ReplaceAllStringFunc(text, func(character string) string {
		if short, ok := map[string]string{`"`: `\"`, `\`: `\\`, "\n": `\n`, "\t": `\t`, "\r": `\r`}[character]; ok {
			return short
		}
		return fmt.Sprintf(`\u%04X`, character[0])
	}) + `"`
}
