package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weft/weft/sdk"
)

const (
	utf8Name    = "utf-8"
	windows1252 = "windows-1252"
)

// ParseEncoding returns the standard name of an encoding, by the labels of the WHATWG Encoding Standard.
func ParseEncoding(label string) (string, error) {
	for _, spelling := range []string{label, strings.ReplaceAll(label, "-", ""), strings.Replace(label, "16-", "16", 1), strings.TrimSuffix(label, "-sig")} {
		if found, err := htmlindex.Get(spelling); err == nil && found != encoding.Replacement {
			return htmlindex.Name(found)
		}
	}
	return "", fmt.Errorf(`there is no encoding %q; use one such as "utf-8", "utf-16", "windows-1252", "iso-8859-2" or "shift_jis"`, label)
}

// AsText returns a file's bytes as UTF-8 text. Its first bytes say whether it is compressed, which it must be if its
// extension is that of a compression. A BOM outranks the encoding, which is empty or from [ParseEncoding].
func (s Source) AsText(compression, encoding string, log *slog.Logger) (Source, error) {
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
	found := encoding
	switch start := string(head); {
	case strings.HasPrefix(start, BOM):
		return s, nil
	case strings.HasPrefix(start, "\xff\xfe\x00\x00"), strings.HasPrefix(start, "\x00\x00\xfe\xff"):
		return s, sdk.Failf("badInput", "%s is UTF-32; save it as UTF-8", s.Name)
	case strings.HasPrefix(start, "\xff\xfe"):
		found = "utf-16le"
	case strings.HasPrefix(start, "\xfe\xff"):
		found = "utf-16be"
	case encoding == "":
		found = wideEncoding(head)
	}
	if found == "" || found == utf8Name {
		s.mayBeLegacy = found == ""
		return s, nil
	}
	if found != encoding {
		log.Info(fmt.Sprintf("%s: detected the encoding %s", s.Name, strings.ToUpper(found)))
	}
	return s.decoded(found), nil
}

func (s Source) head() ([]byte, error) {
	text, err := s.Open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	head, _, err := Fill(nil, text, 512)
	return head, err
}

// wideEncoding knows UTF-16 without a BOM by the zeros in its ASCII characters, which all fall on one side.
func wideEncoding(head []byte) string {
	var zeros [2]int
	for at, b := range head {
		if b == 0 {
			zeros[at%2]++
		}
	}
	switch least := len(head) / 16; {
	case zeros[1] > max(least, 8*zeros[0], 1):
		return "utf-16le"
	case zeros[0] > max(least, 8*zeros[1], 1):
		return "utf-16be"
	}
	return ""
}

func (s Source) decoded(name string) Source {
	return s.through(func(raw io.Reader) (io.Reader, func(), error) {
		chosen, err := htmlindex.Get(name)
		if err != nil {
			return nil, nil, err
		}
		d := &strictDecoder{Transformer: chosen.NewDecoder(), name: name}
		if strings.HasPrefix(name, "utf-16") {
			d.replacement, _ = chosen.NewEncoder().Bytes([]byte(string(utf8.RuneError)))
			d.Transformer = unicode.BOMOverride(d.Transformer)
		}
		return transform.NewReader(bufio.NewReaderSize(raw, 64<<10), d), nil, nil
	})
}

// strictDecoder fails where its decoder would put U+FFFD for bytes that mean nothing.
type strictDecoder struct {
	transform.Transformer
	name        string
	replacement []byte // U+FFFD itself, if the encoding has it
	offset      int64
}

func (d *strictDecoder) Transform(to, from []byte, ended bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(to, from, ended)
	if at := bytes.Index(to[:written], []byte(string(utf8.RuneError))); at >= 0 && (d.replacement == nil || !bytes.Contains(from[:read], d.replacement)) {
		return at, read, Faultf(d.offset+int64(at), "the text is not %s here; set encoding to the one that the file was saved in", d.name)
	}
	d.offset += int64(written)
	return written, read, err
}

// AsWindows1252 returns the source read as Windows-1252, if err says that it is not UTF-8 and nothing speaks against
// that. Trying UTF-8 first spares the usual file a pass. Otherwise it returns err.
func (s Source) AsWindows1252(err error, log *slog.Logger) (Source, error) {
	if fault, ok := errors.AsType[*Fault](err); !ok || !fault.notUTF8 || !s.mayBeLegacy {
		return s, err
	}
	if western, readErr := s.looksWestern(); readErr != nil {
		return s, readErr
	} else if !western {
		return s, err
	}
	log.Info(fmt.Sprintf("%s: detected the encoding Windows-1252, as the file is not UTF-8", s.Name))
	return s.decoded(windows1252), nil
}

// looksWestern is false for UTF-8 with a few bad bytes, and for other scripts, whose words are all high bytes.
func (s Source) looksWestern() (bool, error) {
	text, err := s.Open()
	if err != nil {
		return false, err
	}
	defer text.Close()
	var valid, invalid, crowded int
	// A character that is cut between two reads counts as invalid, which is too rare to matter.
	for buffer, ended := []byte(nil), false; !ended; {
		if buffer, ended, err = Fill(buffer[:0], text, 1<<20); err != nil {
			return false, err
		}
		for at, run := 0, 0; at < len(buffer); at++ {
			if buffer[at] < utf8.RuneSelf {
				run = 0
				continue
			}
			if _, size := utf8.DecodeRune(buffer[at:]); size > 1 {
				valid, at = valid+1, at+size-1
			} else {
				invalid++
			}
			if run++; run > 3 {
				crowded++
			}
		}
	}
	return 10*valid < invalid && 10*crowded < invalid, nil
}
