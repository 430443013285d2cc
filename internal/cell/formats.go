package cell

import "github.com/weft/weft/sdk/table"

// Formats keeps the currency or percent sign of amounts as their number format. The zero Formats is ready for use.
type Formats struct {
	styles map[shown]*table.Style
}

type shown struct {
	unit   unit
	places int
	under  *table.Style
}

// Parse is [Spelling.Parse] for a number. It adds the format to the cell's style, which may be nil.
func (f *Formats) Parse(s *Spelling, text string, typ table.Type, style *table.Style) (table.Value, *table.Style, bool) {
	n, ok := s.readNumber(text)
	if !ok || !s.IsNumber() {
		value, ok := s.Parse(text, typ)
		return value, style, ok
	}
	value, ok := Parse(n.plain(), typ)
	if !ok || n.unit.symbol == "" {
		return value, style, ok
	}
	key := shown{n.unit, len(n.fraction), style}
	formatted := f.styles[key]
	if formatted == nil {
		formatted = new(table.Style)
		if style != nil {
			*formatted = *style
		}
		formatted.NumberFormat = n.unit.format(key.places)
		if f.styles == nil {
			f.styles = map[shown]*table.Style{}
		}
		f.styles[key] = formatted
	}
	return value, formatted, true
}
