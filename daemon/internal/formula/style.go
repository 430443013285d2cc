package formula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// styleKey is one key of a style. It has either a text or a flag.
type styleKey struct {
	name string
	text func(*table.Style) *string
	flag func(*table.Style) *bool
}

var styleKeys = []styleKey{
	{name: "color", text: func(s *table.Style) *string { return &s.Color }},
	{name: "background", text: func(s *table.Style) *string { return &s.Background }},
	{name: "bold", flag: func(s *table.Style) *bool { return &s.Bold }},
	{name: "italic", flag: func(s *table.Style) *bool { return &s.Italic }},
	{name: "numberFormat", text: func(s *table.Style) *string { return &s.NumberFormat }},
	{name: "note", text: func(s *table.Style) *string { return &s.Note }},
}

var aStyleKey = aName.checkedBy(func(name string) error {
	_, err := findStyleKey(name)
	return err
})

func findStyleKey(name string) (styleKey, error) {
	var names []string
	for _, key := range styleKeys {
		if names = append(names, key.name); key.name == name {
			return key, nil
		}
	}
	return styleKey{}, fmt.Errorf("a style has no key %.60q; %s", name, suggest.Hint(name, "the keys", names))
}

func (c *call) styleKeyAt(arg int) styleKey {
	key, err := findStyleKey(c.nameAt(arg))
	if err != nil {
		c.reject(c.args[arg].span, "%v", err)
	}
	return key
}

func readStyle(c *call) *node {
	key, typ := c.styleKeyAt(1), table.Text
	if key.flag != nil {
		typ = table.Bool
	}
	return c.computes(typ, func(in *operands) *table.Column {
		return in.values(typ, func(i int) (table.Value, error) {
			switch style := in.args[0].Style(i); {
			case style == nil:
			case key.flag != nil && *key.flag(style):
				return table.BoolValue(true), nil
			case key.text != nil && *key.text(style) != "":
				return table.TextValue(*key.text(style)), nil
			}
			return table.Value{}, nil
		})
	})
}

func setStyle(c *call) action {
	slot, key := c.findColumn(c.nameAt(0), c.args[0].span), c.styleKeyAt(1)
	value := c.args[2]
	if key.flag != nil {
		value = c.test(value)
	} else {
		value = c.text(value)
	}
	if slot < 0 {
		return func(*frame) {}
	}
	c.written = append(c.written, slot)
	return func(f *frame) {
		const perStyle = 192
		values, cells := f.eval(value), f.fill(f.read(slot))
		styles := slices.Grow(slices.Clone(cells.Styles()), f.n)[:f.n]
		made := map[table.Style]*table.Style{{}: nil}
		f.reserve(8 * f.n)
		for row, old := range styles {
			var style table.Style
			if old != nil {
				style = *old
			}
			v := values.Value(row & mask(values))
			switch {
			case key.flag != nil:
				*key.flag(&style) = v.Bool()
			case len(v.Text()) > maxNoteBytes:
				f.fail(row, &fault{c.site, errors.New("a style's text is at most 4096 bytes")})
			default:
				*key.text(&style) = v.Text()
			}
			shared, known := made[style]
			if !known {
				if shared = new(style); key.text != nil {
					*key.text(shared) = strings.Clone(*key.text(shared))
				}
				made[style] = shared
				f.reserve(perStyle + len(v.Text()))
			}
			styles[row] = shared
		}
		f.write(slot, cells.WithStyles(styles))
	}
}
