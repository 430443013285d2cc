package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/layout"
	"github.com/weft/weft/sdk"
)

const (
	sampleBytes    = 32 << 10
	maxSampleBytes = 4 << 20
)

// detect finds the delimiter, the spaces after it and the header, as far as the dialect leaves them open. It returns
// where the header starts.
func (f *file) detect(ctx context.Context) (header int64, err error) {
	if f.exact {
		f.sample = &sample{header: layout.Header{Rows: 1}}
		return 0, nil
	}
	head, start, whole, err := f.head(0)
	if err != nil {
		return 0, err
	}
	if isHTML(head) {
		return 0, sdk.Failf("badInput", "%s is an HTML page, not a table; a download has probably saved an error or a sign-in page in its place", f.Name)
	}
	header, line := start, 1
	if named, size := sepLine(head); size > 0 {
		f.Delimiter, header = cmp.Or(f.Delimiter, named), header+int64(size)
		f.notef("detected a sep= line, for the delimiter %q", string(named))
	}
	if skip := f.Layout.SkipRows; skip != nil && *skip > 0 {
		if header, err = f.afterLines(ctx, *skip); err != nil {
			return 0, err
		}
		line += *skip
	}
	if header != start {
		if head, _, whole, err = f.head(header); err != nil {
			return 0, err
		}
	}
	if f.sample, err = f.bestSample(head, whole, header, line); err != nil {
		return 0, err
	}
	best := f.sample
	if f.Delimiter == 0 && best.delimiter != cmp.Or(f.Usual, ',') {
		f.notef("detected the delimiter %q", string(best.delimiter))
	}
	f.Delimiter = best.delimiter
	if best.doubt != nil {
		return 0, input.Faultf(header+int64(best.rows[best.doubt.At].start), "%s", best.doubt.Message)
	}
	f.notes = append(f.notes, best.header.Guesses(f.Layout)...)
	if best.header.Titles > 0 {
		header += int64(best.rows[best.header.Titles].start)
	}
	if f.TrimSpaces == nil && best.isSpaced() {
		f.TrimSpaces = new(true)
		f.notef(spacesNote)
	}
	if how := f.with(f.Delimiter); how != (Syntax{}).with(f.Delimiter) {
		f.rewrite(header, how)
	}
	return header, nil
}

func (f *file) notef(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// head returns enough text to sample from an offset, or from after the BOM if that is 0.
func (f *file) head(from int64) (head []byte, start int64, whole bool, err error) {
	opened, err := f.openAt(from)
	if err != nil {
		return nil, 0, false, err
	}
	defer opened.Close()
	text := opened.Reader
	start = from
	if from == 0 {
		if text, err = input.Begin(text); err != nil {
			return nil, 0, false, err
		}
	}
	for !whole && err == nil && len(head) < maxSampleBytes && input.CountLineEnds(head) < int64(2*layout.MaxTitles+bytes.Count(head, []byte("\n#"))) {
		head, whole, err = input.Fill(head, text, max(sampleBytes, len(head)))
	}
	return head, start, whole, err
}

// sepLine reads the first line by which Excel is told the delimiter. Its size is 0 if there is none.
func sepLine(head []byte) (delimiter byte, size int) {
	end := bytes.IndexAny(head, "\r\n")
	if end < 0 {
		end = len(head)
	}
	if end < len("sep=;") || !strings.EqualFold(string(head[:4]), "sep=") {
		return 0, 0
	}
	// A spreadsheet that saves the file again pads the line with delimiters.
	delimiter, err := ParseDelimiter(string(head[4:5]))
	if err != nil || len(bytes.Trim(head[5:end], string(delimiter)+" ")) > 0 {
		return 0, 0
	}
	return delimiter, end
}

func (f *file) bestSample(head []byte, whole bool, offset int64, line int) (*sample, error) {
	split := func(delimiter byte) *sample {
		how := f.with(delimiter)
		return newSample(scanRows(head, whole, how, line), how, f.Layout, f.nulls)
	}
	usual := split(cmp.Or(f.Delimiter, f.Usual, ','))
	if f.Delimiter != 0 {
		return usual, nil
	}
	all := []*sample{usual}
	for _, other := range []byte(usualDelimiters) {
		if other != usual.delimiter && bytes.IndexByte(head, other) >= 0 {
			all = append(all, split(other))
		}
	}
	likely := slices.DeleteFunc(slices.Clone(all), func(s *sample) bool {
		return !s.splitsHeader() || slices.ContainsFunc(all, func(other *sample) bool { return other != s && other.explains(s) })
	})
	slices.SortStableFunc(likely, func(a, b *sample) int { return slices.Compare(b.rank(), a.rank()) })
	if len(likely) == 0 {
		// Rows that all have another delimiter are not one column, whatever stands above them.
		for _, s := range all[1:] {
			if s.fitting > layout.MaxTitles && s.fitting > 2*s.misfit && usual.fitting == 0 && s.width > 2 {
				return nil, input.Faultf(offset, "the header has one field, but the rows are separated by %q; set skipRows to the lines above the header, "+
					"or delimiter = %q if there is one column", string(s.delimiter), string(usual.delimiter))
			}
		}
		return usual, nil
	}
	best := likely[0]
	if len(likely) > 1 && len(best.rows) > 1 && best.delimiter != '\t' && slices.Equal(best.rank(), likely[1].rank()) {
		return nil, input.Faultf(offset, "the fields could be separated by %q or by %q; set delimiter", string(best.delimiter), string(likely[1].delimiter))
	}
	return best, nil
}

// webPage does not take a header such as <b>id</b>,name for one, as http.DetectContentType would.
var webPage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype\s+html|(html|head|body|title|meta|script|h1|table|div|center)[\s>])`)
})

func isHTML(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) && webPage().Match(head)
}
