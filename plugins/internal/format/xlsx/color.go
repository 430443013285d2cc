package xlsx

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// namedColors have their values in CSS.
var namedColors = map[string]string{
	"black": "000000", "white": "FFFFFF", "gray": "808080", "grey": "808080", "silver": "C0C0C0", "red": "FF0000", "maroon": "800000",
	"orange": "FFA500", "yellow": "FFFF00", "olive": "808000", "lime": "00FF00", "green": "008000", "aqua": "00FFFF", "cyan": "00FFFF",
	"teal": "008080", "blue": "0000FF", "navy": "000080", "fuchsia": "FF00FF", "magenta": "FF00FF", "purple": "800080", "pink": "FFC0CB",
	"brown": "A52A2A", "gold": "FFD700", "lightgray": "D3D3D3", "lightgrey": "D3D3D3", "lightgreen": "90EE90", "lightblue": "ADD8E6",
	"lightyellow": "FFFFE0", "darkred": "8B0000", "darkgreen": "006400", "darkblue": "00008B",
}

// parseColor returns a style's colour as RRGGBB, or nothing if it has none.
func parseColor(color string) (string, error) {
	hex := cmp.Or(namedColors[strings.ToLower(color)], strings.ToUpper(strings.TrimPrefix(color, "#")))
	if len(hex) == 3 {
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	if color != "" && !isRGB(hex) {
		return "", fmt.Errorf(`%q is no colour; write one such as "#C00000" or "red"`, color)
	}
	return hex, nil
}

func isRGB(hex string) bool {
	_, err := strconv.ParseUint(hex, 16, 24)
	return err == nil && len(hex) == 6
}

// storedColor is a colour as a workbook holds it.
type storedColor struct {
	RGB     string  `xml:"rgb,attr"`
	Theme   *uint   `xml:"theme,attr"`
	Indexed *uint   `xml:"indexed,attr"`
	Tint    float64 `xml:"tint,attr"`
}

// palette is what a workbook's colours refer to.
type palette struct{ theme, indexed []string }

// resolve returns #RRGGBB, or nothing for the system's colour.
func (p palette) resolve(c storedColor) string {
	hex := c.RGB
	if c.Theme != nil && *c.Theme < uint(len(p.theme)) {
		hex = p.theme[*c.Theme]
	} else if c.Indexed != nil && *c.Indexed < uint(min(len(p.indexed), 64)) {
		hex = p.indexed[*c.Indexed]
	}
	if hex = strings.ToUpper(hex[max(len(hex)-6, 0):]); !isRGB(hex) {
		return ""
	}
	if c.Tint != 0 && math.Abs(c.Tint) <= 1 {
		hex = excelize.ThemeColor(hex, c.Tint)[2:]
	}
	return "#" + hex
}
