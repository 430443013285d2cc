package biff

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
)

// Workbook is what the sheets of a file share. It holds the file's records in memory.
type Workbook struct {
	From1904 bool
	Sheets   []Sheet // without charts and macros
	Formats  []Format
	Codes    map[int]string // the number formats that are not built in
	Palette  []string       // as RRGGBB, from the colour with index 8; empty for the usual one

	stream     []byte
	isBIFF8    bool
	calculated bool // by a spreadsheet, which has left its version
	codePage   encoding.Encoding
	fonts      []Format
	// Shared text i is texts[ends[i]:ends[i+1]].
	texts  string
	ends   []uint32
	latest *Content
}

// Sheet is one tab.
type Sheet struct {
	Name   string
	Hidden bool
	offset uint32
}

// Format is how cells look.
type Format struct {
	Code                  int // of the number format
	Bold, Italic, IsSolid bool
	Color, Fill           Color
}

// Color is one of the palette, unless it has RGB.
type Color struct {
	Index int
	RGB   string
	Tint  float64
}

// A cell names its format, and a format its font, in 16 bits.
const maxFormats = 1 << 16

// Open reads all but the cells. An error is a [Refusal], or else says how the file is damaged.
func Open(file *io.SectionReader) (*Workbook, error) {
	stream, err := readStream(file)
	if err != nil {
		return nil, err
	}
	w := &Workbook{stream: stream, Codes: map[int]string{}, codePage: charmap.Windows1252, ends: []uint32{0}}
	r := nextRecord(stream)
	version, kind := r.word(), r.word()
	switch {
	case r.err != nil:
		return nil, r.err
	case r.typ != bofRecord || kind != 0x0005:
		return nil, errTooOld
	}
	for w.isBIFF8 = version >= 0x0600; r.typ != eofRecord; {
		r = nextRecord(r.after)
		w.read(&r)
		if r.err != nil {
			return nil, r.err
		}
	}
	return w, nil
}

func (w *Workbook) read(r *record) {
	switch r.typ {
	case filePassRecord:
		r.err = errPassword
	case date1904Record:
		w.From1904 = r.word() != 0
	case recalcIDRecord:
		w.calculated = true
	case codePageRecord:
		if !w.isBIFF8 {
			w.codePage, r.err = encodingOf(r.word())
		}
	case boundSheetRecord:
		sheet := Sheet{offset: r.long(), Hidden: r.byte()&3 != 0}
		if hasCells := r.byte() == 0; hasCells {
			sheet.Name = w.text(r, r.byte())
			w.Sheets = append(w.Sheets, sheet)
		}
	case formatRecord:
		id, length := r.word(), r.byte()
		if w.isBIFF8 {
			length |= r.byte() << 8
		}
		w.Codes[id] = w.text(r, length)
	case fontRecord:
		w.readFont(r)
	case xfRecord:
		w.readFormat(r)
	case xfExtRecord:
		w.readTrueColors(r)
	case paletteRecord:
		w.Palette = nil
		for range min(r.word(), 56) {
			w.Palette = append(w.Palette, r.rgb())
		}
	case sstRecord:
		w.readSharedTexts(r)
	}
}

func encodingOf(codePage int) (encoding.Encoding, error) {
	named := map[int]string{
		367: "windows-1252", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 1200: "windows-1252", 10000: "macintosh", 32768: "macintosh", 32769: "windows-1252",
	}
	for _, name := range []string{named[codePage], fmt.Sprint("windows-", codePage), fmt.Sprint("cp", codePage)} {
		if found, _ := ianaindex.IANA.Encoding(name); found != nil {
			return found, nil
		}
	}
	return nil, Refusal(fmt.Sprintf("is in the unknown code page %d; open it in a spreadsheet and save it as .xlsx", codePage))
}

// text reads one of that length, which counts bytes before BIFF8.
func (w *Workbook) text(r *record, length int) string {
	switch {
	case length == 0 && len(r.data) == 0:
		return "" // some writers leave out its flags
	case w.isBIFF8:
		return r.unicode(length)
	}
	var stored []byte
	for len(stored) < length && r.err == nil {
		stored = append(stored, byte(r.byte()))
	}
	text, _ := w.codePage.NewDecoder().Bytes(stored) // a byte that means nothing becomes U+FFFD
	return string(text)
}

func (w *Workbook) readSharedTexts(r *record) {
	var texts strings.Builder
	r.skip(4)
	w.ends = w.ends[:1]
	// Some writers count too many.
	for count := r.long(); count > 0 && r.err == nil && (len(r.data) > 0 || nextRecord(r.after).typ == continueRecord); count-- {
		texts.WriteString(r.unicode(r.word()))
		w.ends = append(w.ends, uint32(texts.Len()))
	}
	w.texts = texts.String()
}

func (w *Workbook) readFont(r *record) {
	const italic, bold = 2, 700
	r.skip(2)
	font := Format{Italic: r.word()&italic != 0, Color: Color{Index: r.word()}, Bold: r.word() >= bold}
	if len(w.fonts) == 4 {
		w.fonts = append(w.fonts, w.fonts[0]) // no font has the index 4
	}
	if len(w.fonts) < maxFormats {
		w.fonts = append(w.fonts, font)
	}
}

func (w *Workbook) readFormat(r *record) {
	var format Format
	if font := r.word(); font < len(w.fonts) {
		format = w.fonts[font]
	}
	format.Code = r.word()
	if w.isBIFF8 {
		r.skip(10)
		format.IsSolid, format.Fill.Index = r.long()>>26 == 1, r.word()&0x7f
	} else {
		r.skip(4)
		format.Fill.Index, format.IsSolid = r.word()&0x7f, r.word()&0x3f == 1
	}
	if len(w.Formats) < maxFormats {
		w.Formats = append(w.Formats, format)
	}
}

// readTrueColors takes those that later versions of Excel keep beside the palette's nearest.
func (w *Workbook) readTrueColors(r *record) {
	const fill, text, isRGB = 0x04, 0x0D, 2
	r.skip(14)
	index := r.word()
	r.skip(2)
	for count := r.word(); count > 0 && r.err == nil && index < len(w.Formats); count-- {
		property, size := r.word(), r.word()-4
		if (property == fill || property == text) && size >= 8 {
			kind, color := r.word(), Color{Tint: float64(int16(r.word())) / 32767, RGB: r.rgb()}
			size -= 8
			switch {
			case kind != isRGB:
			case property == fill:
				w.Formats[index].Fill = color
			default:
				w.Formats[index].Color = color
			}
		}
		r.skip(max(size, 0))
	}
}

func (r *record) rgb() string {
	color := fmt.Sprintf("%02X%02X%02X", r.byte(), r.byte(), r.byte())
	r.skip(1)
	return color
}
