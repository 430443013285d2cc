// Package tomledit changes values in a TOML text, and leaves every other line, comment and spelling as it is.
package tomledit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/charset"
)

// Parse returns all that a text says.
func Parse(text string) (Value, error) {
	root, err := scan(Plain(text))
	if err != nil {
		return Value{}, fmt.Errorf("the file is not valid TOML: %w", err)
	}
	return root.value(), nil
}

// Plain returns a text without what Windows editors add: a byte order mark, and a return before every line break.
func Plain(text string) string {
	if text = charset.Text(text); endsLinesWithReturns(text) {
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text
}

const byteOrderMark = "\uFEFF"

func endsLinesWithReturns(text string) bool {
	lines := strings.Count(text, "\n")
	return lines > 0 && lines == strings.Count(text, "\r\n")
}

// Update returns a text that says what wanted does, and differs from the given one only where it must.
// It also returns what [Parse] makes of that text, whose keys may be in another order.
func Update(text string, wanted Value) (string, Value, error) {
	return change(text, func(e *editor, root *located) Value {
		e.table(root, nil, wanted)
		return wanted
	})
}

// Set gives one path a value.
func Set(text string, path []string, value Value) (string, error) {
	document, err := Parse(text)
	if err != nil {
		return "", err
	}
	text, _, err = Update(text, document.With(path, value))
	return text, err
}

// Rename changes the last key of a path wherever it is written, so that what is under it stays in place.
// It returns what [Update] does.
func Rename(text string, path []string, key string) (string, Value, error) {
	return change(text, func(e *editor, root *located) Value {
		renamed := root
		for _, step := range path {
			if renamed = renamed.byKey[step]; renamed == nil {
				return root.value()
			}
		}
		for _, mention := range renamed.mentions {
			e.replace(mention, dotted(key))
		}
		renamed.key = key
		return root.value()
	})
}

// editor gathers changes to parts of one text.
type editor struct {
	text    string
	splices []splice
}

type splice struct {
	span
	text string
}

func (e *editor) replace(at span, text string) { e.splices = append(e.splices, splice{at, text}) }

// change reads its own result, so that a layout that it does not foresee is refused and never garbled.
func change(original string, edit func(*editor, *located) (wanted Value)) (string, Value, error) {
	e := &editor{text: Plain(original)}
	if e.text != "" && !strings.HasSuffix(e.text, "\n") {
		e.text += "\n"
	}
	root, err := scan(e.text)
	if err != nil {
		return "", Value{}, fmt.Errorf("the file is not valid TOML: %w", err)
	}
	wanted := edit(e, root)
	if len(e.splices) == 0 {
		return original, root.value(), nil
	}
	edited := e.result()
	var got Value
	if root, err = scan(edited); err == nil {
		got = root.value()
	}
	if err != nil || !got.means(wanted) {
		return "", Value{}, errors.New("this change does not fit the way the file is written; make it in the text")
	}
	if endsLinesWithReturns(original) {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	if strings.HasPrefix(original, byteOrderMark) {
		edited = byteOrderMark + edited
	}
	return edited, got, nil
}

func (e *editor) result() string {
	slices.SortStableFunc(e.splices, func(a, b splice) int {
		// Keys that are added at one place must come before the sections that are, or they would fall into those.
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.opensSection(), b.opensSection()))
	})
	var text strings.Builder
	at := 0
	for _, s := range e.splices {
		text.WriteString(e.text[at:max(at, s.start)] + s.text)
		at = max(at, s.end)
	}
	text.WriteString(e.text[at:])
	if strings.HasPrefix(e.text, "\n") {
		return text.String()
	}
	return strings.TrimPrefix(text.String(), "\n")
}

func (s splice) opensSection() int { return strings.Count(s.text[:min(2, len(s.text))], "\n[") }
