package formula

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

var textFunctions = []*function{
	{
		signature: "lower(text)", takes: []need{aText}, bind: givesText(changeCase('A', strings.ToLower)),
		help: "The text in small letters.", example: `lower("ÉCOLE 7")`, result: `"école 7"`,
	},
	{
		signature: "upper(text)", takes: []need{aText}, bind: givesText(changeCase('a', strings.ToUpper)),
		help: "The text in capitals.", example: `upper(note)`, result: `"RUSH"`,
	},
	{
		signature: "trim(text)", takes: []need{aText},
		bind: func(c *call) *node { return c.handsOn(c.args[0].kind, trim) },
		help: "The text without the spaces around it, of any kind: tabs, line ends and no-break spaces too.", example: `trim(" a b\t")`, result: `"a b"`,
	},
	{
		signature: "concat(text…)", takes: []need{aText}, bind: givesText(concat),
		help: "The texts joined. It is null if any of them is.", example: `concat(sku, "-", qty)`, result: `"A-2"`,
	},
	{
		signature: "substring(text, start[, end])", takes: []need{aText, aWhole},
		help:    "The characters from start, counted from 0, up to but not including end. A position outside the text counts as its nearest end.",
		example: `substring("Zürich", 1, 4)`, result: `"üri"`,
		bind: cutsText(func(in *operands, i int, text string) string {
			if len(in.args) > 2 {
				text = text[:characterAt(text, in.whole(2, i))]
			}
			return text[characterAt(text, in.whole(1, i)):]
		}),
	},
	{
		signature: "left(text, n)", takes: []need{aText, aWhole},
		help: "The first n characters.", example: `left("GB29NWBK", 2)`, result: `"GB"`,
		bind: cutsText(func(in *operands, i int, text string) string { return text[:characterAt(text, in.whole(1, i))] }),
	},
	{
		signature: "right(text, n)", takes: []need{aText, aWhole},
		help: "The last n characters.", example: `right("GB29NWBK", 4)`, result: `"NWBK"`,
		bind: cutsText(func(in *operands, i int, text string) string {
			return text[characterAt(text, int64(utf8.RuneCountInString(text))-max(0, in.whole(1, i))):]
		}),
	},
	{
		signature: "length(value)", takes: []need{anything}, bind: length,
		help: "The number of characters in a text, or of elements in a list, nulls included.", example: `[length("Zürich"), length([1, null])]`, result: `[6,2]`,
	},
	{
		signature: "contains(text, part)", takes: []need{aText}, bind: testsText(strings.Contains),
		help: "True if the part occurs in the text. Letter case counts. For a list, use includes.", example: `contains(note, "us")`, result: `true`,
	},
	{
		signature: "startsWith(text, part)", takes: []need{aText}, bind: testsText(strings.HasPrefix),
		help: "True if the text starts with the part.", example: `startsWith(note, "R")`, result: `false`,
	},
	{
		signature: "endsWith(text, part)", takes: []need{aText}, bind: testsText(strings.HasSuffix),
		help: "True if the text ends with the part.", example: `endsWith("report.csv", ".csv")`, result: `true`,
	},
	{
		signature: "replace(text, old, new)", takes: []need{aTextOnly, aText}, bind: givesText(replace),
		help: "Replaces every occurrence of old, which is no pattern. An empty old changes nothing.", example: `replace("1 234 567", " ", "")`, result: `"1234567"`,
	},
	{
		signature: "split(text, separator)", takes: []need{aText},
		help: "The list of the parts between separators. An empty separator gives each character.", example: `split("red;;blue", ";")`, result: `["red","","blue"]`,
		bind: func(c *call) *node { return c.computes(table.ListOf(table.Text), split) },
	},
	{
		signature: "padStart(text, length[, pad])", takes: []need{aText, aWhole, aText}, bind: givesText(pad(true)),
		help: "Fills the text at its start, with the pad or with spaces, up to that many characters.", example: `padStart(qty, 4, "0")`, result: `"0002"`,
	},
	{
		signature: "padEnd(text, length[, pad])", takes: []need{aText, aWhole, aText}, bind: givesText(pad(false)),
		help: "Fills the text at its end.", example: `padEnd(sku, 4, ".-")`, result: `"A.-."`,
	},
	{
		signature: "sha256(text)", takes: []need{aText},
		help: "The SHA-256 digest of the text's UTF-8, as 64 hexadecimal digits.", example: `sha256("abc").left(16)`, result: `"ba7816bf8f01cfea"`,
		bind: givesText(func(in *operands) *table.Column {
			return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
				digest := sha256.Sum256([]byte(in.text(0, i)))
				return hex.AppendEncode(dst, digest[:]), nil
			})
		}),
	},
}

func givesText(compute kernel) func(*call) *node {
	return func(c *call) *node { return c.computes(table.Text, compute) }
}

func cutsText(part func(in *operands, i int, text string) string) func(*call) *node {
	return givesText(func(in *operands) *table.Column {
		return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) { return append(dst, part(in, i, in.text(0, i))...), nil })
	})
}

func testsText(holds func(text, part string) bool) func(*call) *node {
	return func(c *call) *node {
		return c.computes(table.Bool, func(in *operands) *table.Column {
			return in.bools(func(i int) (bool, error) { return holds(in.text(0, i), in.text(1, i)), nil })
		})
	}
}

// characterAt returns the byte at which a character starts, within the text's ends.
func characterAt(text string, character int64) int {
	for at := range text {
		if character <= 0 {
			return at
		}
		character--
	}
	return len(text)
}

// changeCase flips the 26 ASCII letters from first on, and leaves text with other characters to change.
func changeCase(first byte, change func(string) string) kernel {
	return func(in *operands) *table.Column {
		from := textBytes(in.args[0])
		flipped := make([]byte, len(from))
		offsets := arrowio.FromZero(in.args[0].Offsets())
		isASCII := flipCase(flipped, from, first)
		texts := table.NewTexts(table.Text, offsets, flipped, in.nulls)
		if isASCII {
			return texts
		}
		return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
			text := texts.Text(i)
			for at := range len(text) {
				if text[at] >= utf8.RuneSelf {
					return append(dst, change(text)...), nil
				}
			}
			return append(dst, text...), nil
		})
	}
}

// flipCase works on eight bytes at a time, and reports whether they all were ASCII.
func flipCase(dst, src []byte, first byte) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for len(src) > 0 {
		var chunk [8]byte
		if len(src) >= 8 {
			chunk = [8]byte(src)
		} else {
			copy(chunk[:], src)
		}
		word := binary.LittleEndian.Uint64(chunk[:])
		seen |= word
		// Each sum sets a byte's high bit where the byte is at least first, and where it is past the 26 letters.
		low := word &^ highBits
		letters := (low + ones*uint64(0x80-first)) &^ (low + ones*uint64(0x80-first-26)) &^ word & highBits
		if word ^= letters >> 2; len(src) < 8 {
			binary.LittleEndian.PutUint64(chunk[:], word)
			copy(dst, chunk[:])
			break
		}
		binary.LittleEndian.PutUint64(dst, word)
		dst, src = dst[8:], src[8:]
	}
	return seen&highBits == 0
}

func trim(in *operands) *table.Column {
	texts := in.args[0]
	for i := range in.n {
		text := texts.Text(i)
		// No space is a printing ASCII character, which is what most cells start and end with.
		if text == "" || (text[0]-'!' <= '~'-'!' && text[len(text)-1]-'!' <= '~'-'!') || len(strings.TrimSpace(text)) == len(text) {
			continue
		}
		return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) { return append(dst, strings.TrimSpace(texts.Text(i))...), nil })
	}
	return unstyled(texts)
}

func concat(in *operands) *table.Column {
	return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
		limit := len(dst) + maxTextBytes
		for arg := range in.args {
			text := in.text(arg, i)
			if len(dst)+len(text) > limit {
				return nil, errTextTooLong
			}
			dst = append(dst, text...)
		}
		return dst, nil
	})
}

func length(c *call) *node {
	switch arg := c.args[0]; {
	case arg.lengths != nil:
		return c.gives(kind{typ: table.Int}, arg.lengths)
	case !arg.typ.IsList() && arg.typ != table.JSON:
		c.args[0] = c.text(arg)
	}
	return c.computes(table.Int, func(in *operands) *table.Column {
		cells := in.args[0]
		return in.ints(func(i int) int {
			switch {
			case cells.Type() == table.Text:
				return utf8.RuneCountInString(cells.Text(i))
			case cells.Type().IsList():
				start, end := in.span(i)
				return end - start
			case strings.HasPrefix(cells.Text(i), "["):
				return convert.Elements(cells.Text(i)).Len()
			}
			return utf8.RuneCountInString(cells.Value(i).String())
		})
	})
}

func replace(in *operands) *table.Column {
	return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
		text, old, replacement := in.text(0, i), in.text(1, i), in.text(2, i)
		if old != "" && len(replacement) > len(old) && len(text)+strings.Count(text, old)*(len(replacement)-len(old)) > maxTextBytes {
			return nil, errTextTooLong
		}
		for old != "" {
			before, after, found := strings.Cut(text, old)
			if !found {
				break
			}
			dst, text = append(append(dst, before...), replacement...), after
		}
		return append(dst, text...), nil
	})
}

func split(in *operands) *table.Column {
	lists, offsets := make([]int32, in.n+1), []int32{0}
	var data []byte
	nulls := in.eachRow(func(i int) error {
		text, separator := in.text(0, i), in.text(1, i)
		in.reserve(len(text) + 4*(strings.Count(text, separator)+1))
		for part := range strings.SplitSeq(text, separator) {
			data = append(data, part...)
			offsets = append(offsets, int32(len(data)))
		}
		lists[i+1] = int32(len(offsets) - 1)
		return nil
	})
	closeGaps(lists)
	return table.NewLists(lists, table.NewTexts(table.Text, offsets, data, nil), nulls)
}

func pad(atStart bool) kernel {
	return func(in *operands) *table.Column {
		return in.texts(table.Text, func(dst []byte, i int) ([]byte, error) {
			text, filler := in.text(0, i), " "
			if len(in.args) > 2 {
				filler = in.text(2, i)
			}
			missing := max(0, in.whole(1, i)) - int64(utf8.RuneCountInString(text))
			if missing <= 0 || filler == "" {
				return append(dst, text...), nil
			}
			characters := int64(utf8.RuneCountInString(filler))
			if missing > maxTextBytes || missing/characters*int64(len(filler)) > maxTextBytes {
				return nil, fmt.Errorf("with %d characters, %w", in.whole(1, i), errTextTooLong)
			}
			padding := strings.Repeat(filler, int(missing/characters)) + filler[:characterAt(filler, missing%characters)]
			if atStart {
				return append(append(dst, padding...), text...), nil
			}
			return append(append(dst, text...), padding...), nil
		})
	}
}
