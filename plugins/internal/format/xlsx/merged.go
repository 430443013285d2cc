package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// merge is a block of merged cells, whose value is that of its first.
type merge struct {
	Range
	shown entry
}

// merges follows the merged cells of a sheet, row by row.
type merges struct {
	waiting, open []*merge
	fill          bool
}

// readMerges takes a pass of its own, since they are listed after the rows. It also has the part's checksum verified.
func (a *archive) readMerges(sheet string) (all []*merge, _ error) {
	part, err := a.open(sheet, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	for text := bufio.NewReaderSize(part, 64<<10); ; {
		tag, err := text.ReadSlice('>')
		if errors.Is(err, io.EOF) {
			slices.SortFunc(all, func(a, b *merge) int { return a.first.row - b.first.row })
			return all, nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		// Text has no bare <, so what follows the last one is a tag.
		tag = tag[bytes.LastIndexByte(tag, '<')+1:]
		if _, rest, ok := bytes.Cut(tag, []byte("mergeCell ")); ok && err == nil {
			_, rest, _ = bytes.Cut(rest, []byte("ref="))
			if block, err := ParseRange(string(bytes.Trim(rest, "\"'/> "))); err == nil && block.last.row > 0 && block.last.column > 0 && block.first.column > 0 {
				all = append(all, &merge{Range: block})
			}
		}
	}
}

// apply drops the values that a merge hides, or with fill repeats the one that it shows. The entries stay in order.
func (m *merges) apply(row int, entries []entry) []entry {
	for len(m.waiting) > 0 && m.waiting[0].first.row <= row {
		m.open, m.waiting = append(m.open, m.waiting[0]), m.waiting[1:]
	}
	m.open = slices.DeleteFunc(m.open, func(block *merge) bool { return block.last.row < row })
	for _, block := range m.open {
		corner := block.first
		from, _ := slices.BinarySearchFunc(entries, corner.column, byColumn)
		to, _ := slices.BinarySearchFunc(entries, block.last.column+1, byColumn)
		var shown []entry
		if from < to && entries[from].place == corner {
			block.shown = entries[from]
			shown = append(shown, block.shown)
		}
		for column := corner.column + len(shown); m.fill && block.shown.isFilled() && column <= block.last.column; column++ {
			copied := block.shown
			copied.place, copied.isCopy = place{row, column}, true
			shown = append(shown, copied)
		}
		entries = slices.Replace(entries, from, to, shown...)
	}
	return entries
}

func byColumn(e entry, column int) int { return e.column - column }
