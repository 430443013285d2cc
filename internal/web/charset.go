package web

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/sdk"
)

// decode gives a body in UTF-8, and with it an error if the body belies its charset.
// With no charset that is known, the bytes pass unchecked, since [JSON] takes only UTF-8.
func (c *Client) decode(header http.Header, body []byte) (_ []byte, garbled error) {
	_, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	name := cmp.Or(c.Encoding, params["charset"])
	named, err := charset.ForReading(name)
	if marked := charset.Text(body); err != nil || named == unicode.UTF8 || !bytes.Equal(marked, body) {
		return marked, nil //nolint:nilerr // see above
	}
	text, _, err := transform.Bytes(charset.Decoder(named), body)
	switch {
	case c.Encoding == "" && utf8.Valid(body) && utf8.RuneCount(body) < len(body) && bytes.IndexByte(body, 0) < 0:
		return body, sdk.Failf(Code, `the answer says that it is in %s, but it also reads as UTF-8; set encoding = "utf-8" or %[1]q`, name)
	case err != nil || bytes.Contains(text, []byte(string(utf8.RuneError))):
		return text, sdk.Failf(Code, "the answer has bytes that are not %s; set encoding to the one that it is in", name)
	}
	return text, nil
}
