package xlsx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/plugins/internal/format/biff"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// openBinary opens an .xls workbook. In place of a part's name, each of its sheets has its position.
func openBinary(ctx context.Context, file input.Blob) (*book, error) {
	binary, err := biff.Open(file.SectionReader)
	if err != nil {
		return nil, err
	}
	b := &book{archive: &archive{ctx: ctx, name: file.Name}, binary: binary, from1904: binary.From1904}
	for i, sheet := range binary.Sheets {
		b.sheets = append(b.sheets, tab{Name: sheet.Name, part: strconv.Itoa(i)})
		if sheet.Hidden {
			b.sheets[i].State = "hidden"
		}
	}
	if len(b.sheets) == 0 {
		return nil, errors.New("it has no sheet")
	}
	// A file's own palette leaves the first eight colours as they are.
	colors := palette{indexed: slices.Clone(excelize.IndexedColorMapping)}
	copy(colors.indexed[8:], binary.Palette)
	resolve := func(c biff.Color) string {
		if c.RGB != "" {
			return colors.resolve(storedColor{RGB: c.RGB, Tint: c.Tint})
		}
		return colors.resolve(storedColor{Indexed: new(uint(c.Index))})
	}
	for _, format := range binary.Formats {
		style := table.Style{
			Bold: format.Bold, Italic: format.Italic, Color: resolve(format.Color), NumberFormat: cmp.Or(binary.Codes[format.Code], builtInFormat(format.Code)),
		}
		if format.IsSolid {
			style.Background = resolve(format.Fill)
		}
		b.looks = append(b.looks, newLook(style))
	}
	return b, nil
}

func (b *book) binarySheet(part string) (*biff.Content, error) {
	position, err := strconv.Atoi(part)
	if err != nil {
		return nil, err
	}
	return b.binary.Content(position)
}

func (b *book) readMerges(sheet string) (all []*merge, _ error) {
	if b.binary == nil {
		return b.archive.readMerges(sheet)
	}
	content, err := b.binarySheet(sheet)
	if err != nil {
		return nil, err
	}
	for _, block := range content.Merges {
		all = append(all, &merge{Range: Range{placeOf(block.First), placeOf(block.Last)}})
	}
	slices.SortFunc(all, func(a, b *merge) int { return a.first.row - b.first.row })
	return all, nil
}

func (b *book) readNotes(sheet string) (map[place]string, error) {
	if b.binary == nil {
		return b.archive.readNotes(sheet)
	}
	content, err := b.binarySheet(sheet)
	if err != nil {
		return nil, err
	}
	notes := map[place]string{}
	for at, note := range content.Notes {
		notes[placeOf(at)] = note
	}
	return notes, nil
}

func placeOf(p biff.Place) place { return place{p.Row + 1, p.Column + 1} }

func (b *book) eachBinaryRow(sheet string, visit func(row int, entries []entry) (bool, error)) error {
	content, err := b.binarySheet(sheet)
	if err != nil {
		return err
	}
	return content.EachRow(func(cells []biff.Cell) (_ bool, err error) {
		entries := make([]entry, len(cells))
		for i, c := range cells {
			if entries[i], err = b.binaryEntry(c); err != nil {
				return false, fmt.Errorf("cell %s: %w", entries[i].place, err)
			}
		}
		if err := b.ctx.Err(); err != nil {
			return false, err
		}
		return visit(entries[0].row, entries)
	})
}

func (b *book) binaryEntry(c biff.Cell) (e entry, err error) {
	var look look
	if c.Format < len(b.looks) {
		look = b.looks[c.Format]
	}
	e.place, e.style = placeOf(c.Place), look.style
	switch c.Kind {
	case biff.Number:
		e.value, err = b.number(strconv.FormatFloat(c.Number, 'g', -1, 64), look)
	case biff.Bool:
		e.value = table.BoolValue(c.Number != 0)
	case biff.Error:
		e.value, e.flaw = table.TextValue(c.Text), showsError
	case biff.NotComputed:
		e.flaw = notComputed
	case biff.Text:
		if c.Text != "" {
			e.value = table.TextValue(c.Text)
		}
	case biff.Blank:
	}
	return e, err
}
