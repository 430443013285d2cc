package input

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/sdk"
)

// AsText returns a file's bytes as text, by [charset.Decoder]. Its first bytes say whether it is compressed, which it
// must be if its extension is that of a compression.
func (s Source) AsText(compression string, named encoding.Encoding) (Source, error) {
	head, err := s.head()
	if err != nil {
		return s, err
	}
	if found := compressionOf(head); found != "" {
		s = s.unpacked(found)
		if head, err = s.head(); err != nil {
			return s, err
		}
	} else if compression != "" {
		return s, sdk.Failf("badInput", "%s is not compressed, though its name ends in %s; rename it, or get a whole copy", s.Name, compression)
	}
	if named == nil && bytes.Equal(charset.Text(head), head) {
		return s, nil // the decoder would only copy it
	}
	s = s.through(func(raw io.Reader) (io.Reader, func(), error) { return Decode(raw, named), nil, nil })
	s.IsDecoded = true
	return s, nil
}

// Decode gives a [Fault] at bytes that mean nothing in the encoding.
func Decode(raw io.Reader, named encoding.Encoding) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(raw, 64<<10), &strictDecoder{Transformer: charset.Decoder(named)})
}

func (s Source) head() ([]byte, error) {
	text, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	head, _, err := Fill(nil, text, 8)
	return head, err
}

// strictDecoder fails where its decoder puts U+FFFD for bytes that are not that character.
type strictDecoder struct {
	transform.Transformer
	offset int64
}

var replacementSpellings = []string{string(utf8.RuneError), "\xfd\xff", "\xff\xfd", "\x84\x31\xa4\x37"} // in UTF-8, UTF-16 and GB18030

func (d *strictDecoder) Transform(to, from []byte, ended bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(to, from, ended)
	isMeant := func(spelling string) bool { return bytes.Contains(from[:read], []byte(spelling)) }
	if at := bytes.Index(to[:written], []byte(string(utf8.RuneError))); at >= 0 && !slices.ContainsFunc(replacementSpellings, isMeant) {
		return at, read, Faultf(d.offset+int64(at), "these bytes mean nothing in the file's encoding; set encoding to the one that it was saved in")
	}
	d.offset += int64(written)
	return written, read, err
}
