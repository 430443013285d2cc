// Package tomledit changes values in a TOML text, and leaves every other line, comment and spelling as it is.
package tomledit

import (
	"errors"
	"fmt"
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

// Update returns a text that says what wanted does, and differs from the given one only where it must. It also returns
// what [Parse] makes of that text, whose keys may be in another order.
//
// It reads its own result, so that a layout that it does not foresee is refused and never garbled.
func Update(original string, wanted Value) (string, Value, error) {
	e := &editor{text: Plain(original)}
	if e.text != "" && !strings.HasSuffix(e.text, "\n") {
		e.text += "\n"
	}
	root, err := scan(e.text)
	if err != nil {
		return "", Value{}, fmt.Errorf("the file is not valid TOML: %w", err)
	}
	e.table(root, nil, wanted)
	if len(e.splices) == 0 {
		return original, root.value(), nil
	}
	edited := e.render(span{0, len(e.text)})
	if !strings.HasPrefix(e.text, "\n") {
		edited = strings.TrimPrefix(edited, "\n")
	}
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

// Set gives one path a value.
func Set(text string, path []string, value Value) (string, error) {
	document, err := Parse(text)
	if err != nil {
		return "", err
	}
	text, _, err = Update(text, document.With(path, value))
	return text, err
}
