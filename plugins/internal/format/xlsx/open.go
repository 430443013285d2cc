package xlsx

import (
	"bytes"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/format/biff"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// open goes by the file's first bytes, since programs give either extension to either kind of workbook, and to text.
func open(ctx context.Context, file input.Blob) (*book, error) {
	head := make([]byte, 1024)
	size, _ := file.ReadAt(head, 0) // what cannot be read is reported by the reader of its kind
	if head = head[:size]; biff.Starts(head) {
		book, err := openBinary(ctx, file)
		if refusal, ok := errors.AsType[biff.Refusal](err); ok {
			return nil, sdk.Failf("badInput", "%s %s", file.Name, refusal)
		}
		return book, err
	}
	if what := describeText(head); what != "" {
		return nil, sdk.Failf("badInput", "%s is no workbook, but %s", file.Name, what)
	}
	archive, err := openArchive(ctx, file)
	if err != nil {
		return nil, err
	}
	return openBook(archive)
}

// describeText says what a file of text is and what to do about it, and nothing for any other file.
func describeText(head []byte) string {
	const resave = "; open it in a spreadsheet and save it as .xlsx"
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		head = bytes.ReplaceAll(head[2:], []byte{0}, nil)
	}
	head = bytes.ToLower(bytes.TrimLeftFunc(head, func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf }))
	switch {
	case len(head) == 0, bytes.HasPrefix(head, []byte("pk\x03\x04")), bytes.IndexByte(head, 0) >= 0:
		return ""
	case bytes.HasPrefix(head, []byte("<?xml")) && !bytes.Contains(head, []byte("<html")):
		return "XML, as Excel 2003 saved it" + resave
	case head[0] == '<', bytes.HasPrefix(head, []byte("mime-version")):
		return "an HTML page" + resave
	}
	return `text; set format = "csv"`
}
