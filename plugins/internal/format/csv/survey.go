package csv

import (
	"cmp"
	"time"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk/table"
)

// surveyor is a worker of the first pass. It checks the rows, counts them, and classifies their cells.
type surveyor struct {
	pass
	kinds []cell.Kinds
	words []string
	// samples are of the latest chunk.
	samples []columnSample
	// checkFloats has long numbers tried as floats, in the columns for which it is set.
	checkFloats []bool
	// tail and swallowed are of the latest chunk too.
	tail      []tailRow
	swallowed *input.Fault
}

func (s *surveyor) Work() error {
	notUTF8, misshapen := s.checkUTF8(), s.findRows(s.file)
	if misshapen != nil && earlier(notUTF8, misshapen.Fault) != notUTF8 {
		return misshapen
	} else if notUTF8 != nil {
		return notUTF8
	}
	s.tail, s.swallowed = s.lastRows(), s.findSwallowed()
	for at, known := range s.kinds {
		s.sample(at)
		if known&cell.Text != 0 {
			continue
		}
		cells := s.column(at, s.rules.Nulls)
		s.kinds[at] |= s.classify(cells)
		if s.checkFloats != nil && s.checkFloats[at] && !s.surviveAsFloats(cells) {
			s.kinds[at] |= cell.Text
		}
		if s.kinds[at]&cell.Text != 0 {
			s.words[at] = s.firstWord(cells)
		}
	}
	return nil
}

// firstWord shows the first cell that is no plain value, unless it could be one in another spelling.
func (s *surveyor) firstWord(cells []span) string {
	for _, span := range cells {
		if text := s.cell(span); cell.Classify(text)&cell.Text != 0 {
			if s.rules.MayBeSpelled(text) {
				return ""
			}
			return convert.Show(table.TextValue(text))
		}
	}
	return ""
}

func (s *surveyor) Hand() error {
	f := s.file
	if s.blankTail < len(s.rows) {
		f.rows, f.blankTail = f.rows+f.blankTail+int64(len(s.rows)-s.blankTail), 0
	}
	f.blankTail += int64(s.blankTail)
	f.emptyRows, f.repeated = f.emptyRows+int64(s.emptyRows), f.repeated+int64(s.repeated)
	f.tail, f.swallowed = append(f.tail, s.tail...), cmp.Or(f.swallowed, s.swallowed)
	f.tail = f.tail[max(len(f.tail)-layout.TailRows, 0):]
	for at, kinds := range s.kinds {
		f.kinds[at] |= kinds
		f.words[at] = cmp.Or(f.words[at], s.words[at])
		f.columnSamples[at].add(s.samples[at])
	}
	return nil
}

func earlier(a, b *input.Fault) *input.Fault {
	if a == nil || (b != nil && b.Offset < a.Offset) {
		return b
	}
	return a
}

// classify is [cell.Classify] for many cells, with short cuts for the usual numbers and dates.
func (ch *chunk) classify(cells []span) (kinds cell.Kinds) {
	text := ch.text[:len(ch.text)+slack]
	for _, s := range cells {
		size := int(s.end - s.start)
		word, digits := digitsAt(text, int(s.start))
		leadingZero := uint8(word) == 0 && digits > 1
		switch {
		case s.isNull():
			continue
		case leadingZero || digits == 0:
		case digits == size:
			kinds |= cell.Int
			continue
		case digits == 8 && size < min(cell.WideDigits, cell.FloatDigits+1) && 8+countDigits(text, int(s.start)+8) == size:
			kinds |= cell.Int
			continue
		case kinds&cell.Decimal != 0 && size <= cell.FloatDigits && text[int(s.start)+digits] == '.':
			// Once there is a sure decimal, it does not matter whether another is Grouped.
			if _, fraction := digitsAt(text, int(s.start)+digits+1); fraction > 0 && digits+1+fraction == size {
				continue
			}
		case kinds&cell.Date != 0 && size == len(time.DateOnly):
			if pairs, ok := dateDigits(text, s.start); ok && everyYearHas(pairs) {
				continue
			}
		case kinds&(cell.Datetime|cell.Timestamp) != 0:
			if kind := cell.TimeKind(ch.cell(s)); kind != 0 {
				kinds |= kind
				continue
			}
		}
		_, whole, fraction := plainNumber(text, s)
		first := text[int(s.end)-whole-fraction-min(fraction, 1)]
		switch {
		case whole == 0 || (first == '0' && whole > 1):
			if kinds |= cell.Classify(ch.cell(s)); kinds&cell.Text != 0 {
				return kinds
			}
		case fraction == 0 && whole >= cell.WideDigits:
			kinds |= cell.Int | cell.Wide
		case fraction == 0:
			kinds |= cell.Int
		case cell.IsGrouped(whole, fraction, first):
			kinds |= cell.Grouped
		default:
			kinds |= cell.Decimal
		}
		if whole+fraction > cell.FloatDigits {
			kinds |= cell.Long
		}
	}
	return kinds
}

func (ch *chunk) surviveAsFloats(cells []span) bool {
	for _, s := range cells {
		if s.end-s.start > cell.FloatDigits && !cell.SurvivesAsFloat(ch.cell(s)) {
			return false
		}
	}
	return true
}
