package xlsx

import (
	"cmp"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/sdk/table"
)

// look is what one of a workbook's cell formats means for a cell.
type look struct {
	style   *table.Style // nil for a plain cell
	shows   shows
	places  int    // digits after the point, in a format such as 0.00
	padding string // from a format such as 00000, whose cells are codes
}

// flag is an element such as <b/>, which is true unless it says otherwise.
type flag struct {
	Value string `xml:"val,attr"`
}

func (f *flag) isSet() bool { return f != nil && f.Value != "0" && f.Value != "false" }

type stylesPart struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Fonts []struct {
		Bold   *flag       `xml:"b"`
		Italic *flag       `xml:"i"`
		Color  storedColor `xml:"color"`
	} `xml:"fonts>font"`
	Fills []struct {
		Pattern struct {
			Type  string      `xml:"patternType,attr"`
			Color storedColor `xml:"fgColor"`
		} `xml:"patternFill"`
	} `xml:"fills>fill"`
	Cells []struct {
		Format int  `xml:"numFmtId,attr"`
		Font   uint `xml:"fontId,attr"`
		Fill   uint `xml:"fillId,attr"`
	} `xml:"cellXfs>xf"`
	Indexed []storedColor `xml:"colors>indexedColors>rgbColor"`
}

type themePart struct {
	Scheme struct {
		Colors []struct {
			RGB    flag `xml:"srgbClr"`
			System struct {
				Last string `xml:"lastClr,attr"`
			} `xml:"sysClr"`
		} `xml:",any"`
	} `xml:"themeElements>clrScheme"`
}

func newPalette(styles *stylesPart, theme *themePart) palette {
	p := palette{indexed: excelize.IndexedColorMapping}
	for i, color := range styles.Indexed {
		p.indexed = append(p.indexed[:i:i], color.RGB)
	}
	for _, color := range theme.Scheme.Colors {
		p.theme = append(p.theme, cmp.Or(color.RGB.Value, color.System.Last))
	}
	// A theme lists dark before light, but cells count light first.
	if t := p.theme; len(t) >= 4 {
		t[0], t[1], t[2], t[3] = t[1], t[0], t[3], t[2]
	}
	return p
}

func (a *archive) readLooks(stylesName, themeName string) ([]look, error) {
	var styles stylesPart
	var theme themePart
	if a.parts[strings.ToLower(themeName)] == nil {
		themeName = "" // some writers link to a theme and leave it out
	}
	if err := cmp.Or(a.decode(stylesName, &styles), a.decode(themeName, &theme)); err != nil {
		return nil, err
	}
	colors, formats := newPalette(&styles, &theme), map[int]string{}
	for _, format := range styles.Formats {
		formats[format.ID] = format.Code
	}
	looks := make([]look, len(styles.Cells))
	for i, cell := range styles.Cells {
		style := table.Style{NumberFormat: cmp.Or(formats[cell.Format], builtInFormat(cell.Format))}
		if cell.Font < uint(len(styles.Fonts)) {
			font := styles.Fonts[cell.Font]
			style.Bold, style.Italic, style.Color = font.Bold.isSet(), font.Italic.isSet(), colors.resolve(font.Color)
		}
		if cell.Fill < uint(len(styles.Fills)) && styles.Fills[cell.Fill].Pattern.Type == "solid" {
			style.Background = colors.resolve(styles.Fills[cell.Fill].Pattern.Color)
		}
		looks[i] = newLook(style)
	}
	return looks, nil
}

func newLook(style table.Style) look {
	format := style.NumberFormat[:min(len(style.NumberFormat), 255)] // as much as Excel allows
	l := look{shows: whatShows(format), padding: paddingOf(format)}
	if zeros, ok := strings.CutPrefix(format, "0."); ok && strings.Trim(zeros, "0") == "" {
		l.places = len(zeros)
	}
	// What a value gets anyway is no style.
	style.NumberFormat = strings.ToValidUTF8(format, "")
	if format == dateFormat || format == timestampFormat || format == textFormat || strings.EqualFold(format, "general") {
		style.NumberFormat = ""
	}
	if style.Color == "#000000" {
		style.Color = ""
	}
	if style != (table.Style{}) {
		l.style = &style
	}
	return l
}
