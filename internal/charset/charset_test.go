package charset

import (
	"strings"
	"testing"

	"golang.org/x/text/transform"
)

func TestNamesForReading(t *testing.T) {
	for _, c := range []struct{ names, bytes, want string }{
		{"utf-8 UTF8 utf-8-sig", "Łódź", "Łódź"},
		{"windows-1250 cp1250 CP-1250", "\xa3\xf3d\x9f", "Łódź"},
		{"iso-8859-2 latin2 latin-2", "\xa3\xf3d\xbc", "Łódź"},
		{"windows-1252 cp1252 latin1 Latin-1 iso-8859-1", "\x80\xe4", "€ä"},
		{"cp850 ibm850 dos-850 cp437 cp858", "K\x94ln", "Köln"},
		{"cp852", "\x9d\xa2d\xab", "Łódź"},
		{"cp866", "\x84\xa0", "Да"},
		{"macintosh mac macroman mac-roman mac_roman x-mac-roman", "K\x9aln", "Köln"},
		{"mac-cyrillic x-mac-cyrillic", "\x84\xe0", "Да"},
		{"shift_jis sjis cp932", "\x93\xfa", "日"},
		{"gbk cp936", "\xc8\xd5", "日"},
		{"utf-16 utf16 utf-16le utf-16-le", "\xe4\x00", "ä"},
		{"utf-16be utf-16-be", "\x00\xe4", "ä"},
		// A byte order mark outranks the name.
		{"utf-8 cp850 utf-16be", "\uFEFFä", "ä"},
		{"utf-8 cp850 utf-16be", "\xff\xfe\xe4\x00", "ä"},
	} {
		for name := range strings.FieldsSeq(c.names) {
			named, err := ForReading(name)
			if err != nil {
				t.Error(err)
			} else if got, _, err := transform.String(Decoder(named), c.bytes); got != c.want || err != nil {
				t.Errorf("%s gave %q, %v, want %q", name, got, err, c.want)
			}
		}
	}
}

func TestWritingKeepsToTheNamedCharacters(t *testing.T) {
	const refused = ""
	for _, c := range []struct{ names, text, want string }{
		{"ascii us-ascii US-ASCII", "ä", refused},
		{"latin1 latin-1 iso-8859-1", "€", refused},
		{"latin1 cp1252", "ä", "\xe4"},
		{"windows-1252 cp1252", "€", "\x80"},
		{"utf-16 utf16 utf-16le", "ä", "\xe4\x00"},
		{"utf-16be", "ä", "\x00\xe4"},
	} {
		for name := range strings.FieldsSeq(c.names) {
			named, err := ForWriting(name)
			if err != nil {
				t.Error(err)
			} else if got, err := named.NewEncoder().String(c.text); got != c.want || (err != nil) != (c.want == refused) {
				t.Errorf("%s gave %q, %v, want %q", name, got, err, c.want)
			}
		}
	}
}

func TestUnknownNamesFail(t *testing.T) {
	for _, name := range []string{"", "ansi", "utf-7", "iso-2022-kr", "replacement"} {
		if _, err := ForReading(name); err == nil || !strings.Contains(err.Error(), `such as "utf-8"`) {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestTextGuessesNothing(t *testing.T) {
	for content, want := range map[string]string{
		"": "", "a": "a", "\uFEFF": "", "\uFEFFa\uFEFF": "a\uFEFF", "\xfe\xff\x00a": "a", "\xff\xfea\x00": "a", "\xa3\xf3d\x9f": "\xa3\xf3d\x9f", "a\x00b\x00": "a\x00b\x00",
	} {
		if got := Text(content); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}
