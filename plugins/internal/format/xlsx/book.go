package xlsx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/format/biff"
	"github.com/weft/weft/sdk"
)

// book is what all the sheets of a workbook share.
type book struct {
	*archive
	binary   *biff.Workbook // of an .xls file, whose archive has no parts
	from1904 bool
	// uncalculated means that its writer asks for every formula to be calculated, and may have saved 0 for each.
	uncalculated bool
	sheets       []tab
	looks        []look
	// Shared string i is texts[ends[i-1]:ends[i]].
	texts string
	ends  []uint32
}

type tab struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
	part  string
}

func openBook(a *archive) (*book, error) {
	root, err := a.linksOf("")
	if err != nil {
		return nil, err
	}
	name := cmp.Or(root.to("officeDocument"), "xl/workbook.xml")
	var workbook struct {
		Properties []struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []tab `xml:"sheets>sheet"`
	}
	own, err := a.linksOf(name)
	if err := cmp.Or(err, a.decode(name, &workbook)); err != nil {
		return nil, err
	}
	b := &book{archive: a, from1904: len(workbook.Properties) > 0 && workbook.Properties[0].From1904, uncalculated: workbook.Calculation.OnLoad}
	parts := map[string]string{}
	for _, l := range own {
		if path.Base(l.Type) == "worksheet" {
			parts[l.ID] = l.Target
		}
	}
	for _, sheet := range workbook.Sheets {
		if sheet.part = parts[sheet.Link]; sheet.part != "" {
			b.sheets = append(b.sheets, sheet)
		}
	}
	if len(b.sheets) == 0 {
		return nil, errors.New("it has no sheet")
	}
	if b.looks, err = a.readLooks(own.to("styles"), own.to("theme")); err != nil {
		return nil, err
	}
	return b, b.readStrings(own.to("sharedStrings"))
}

// find returns the sheet of that name, or with no name the first that is not hidden.
func (b *book) find(name string, log *slog.Logger) (tab, error) {
	var names []string
	for _, sheet := range b.sheets {
		names = append(names, sheet.Name)
		if name != "" && strings.EqualFold(sheet.Name, name) {
			return sheet, nil
		}
	}
	if name != "" {
		failure := sdk.Failf("badInput", "%s has no sheet %q; %s", b.name, name, suggest.Hint(name, "its sheets", names))
		failure.Place = sdk.At("sheet")
		return tab{}, failure
	}
	first := b.sheets[max(slices.IndexFunc(b.sheets, func(t tab) bool { return t.State == "" || t.State == "visible" }), 0)]
	if len(names) > 1 {
		log.Info(fmt.Sprintf("%s: read the sheet %q of %s; set sheet for another", b.name, first.Name, suggest.List(names)))
	}
	return first, nil
}

func (b *book) readStrings(name string) error {
	if name == "" {
		return nil
	}
	part, err := b.open(name, maxStringsBytes)
	if err != nil {
		return err
	}
	defer part.Close()
	var texts strings.Builder
	for tokens := xml.NewDecoder(part); ; {
		token, err := tokens.RawToken()
		if errors.Is(err, io.EOF) {
			b.texts = texts.String()
			return nil
		} else if err != nil {
			return err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			text, err := readRuns(tokens, "si")
			if err != nil {
				return err
			}
			texts.WriteString(text)
			b.ends = append(b.ends, uint32(texts.Len()))
		}
	}
}

func (b *book) sharedString(index string) (string, error) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(b.ends) {
		return "", fmt.Errorf("it has no shared string %.20q", index)
	}
	if i == 0 {
		return b.texts[:b.ends[0]], nil
	}
	return b.texts[b.ends[i-1]:b.ends[i]], nil
}

// readRuns joins the runs of a text up to the end of an element, without the guides to their pronunciation.
func readRuns(tokens *xml.Decoder, element string) (string, error) {
	var text []byte
	for within, guide := false, false; ; {
		token, err := tokens.RawToken()
		if err != nil {
			return "", unexpectedEnd(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			within, guide = token.Name.Local == "t", guide || token.Name.Local == "rPh"
		case xml.CharData:
			if within && !guide {
				text = append(text, token...)
			}
		case xml.EndElement:
			if token.Name.Local == element {
				return unescape(string(text)), nil
			}
			within, guide = false, guide && token.Name.Local != "rPh"
		}
	}
}

func unexpectedEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`) })

// unescape reads the likes of _x000D_, which stand for what XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped().ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
