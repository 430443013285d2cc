// Package xmlrows reads the records of an XML document as rows of text, one at a time. It expands no entity but the
// five that XML itself has, so it never opens another file.
package xmlrows

import (
	"bufio"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// File is a document.
type File struct {
	input.Source
	// Records are the names of the elements from the root down to a record. Without any, they are the root's children.
	Records []string
	// Structure is shared by the documents of one table.
	Structure *Structure
}

// Sink takes a record's line and its cells, of which the last may be left out. An empty one is null.
type Sink func(line int64, cells []string) error

// Read returns the columns. If [Structure.Revision] has changed meanwhile, they and the rows are void.
func (f File) Read(ctx context.Context, sink Sink) (table.Schema, error) {
	columns := &columns{Structure: f.Structure, places: map[string]int{}}
	err := f.eachRecord(ctx, func(line int64, record *element) error {
		cells, err := columns.flatten(record)
		if err != nil {
			return f.FailAt(line, err.Error())
		}
		return sink(line, cells)
	})
	return columns.schema(), err
}

// walk is one pass over a document.
type walk struct {
	File
	ctx     context.Context
	decoder *xml.Decoder
	budget  *budgeted
	give    func(line int64, record *element) error

	deepest int      // how many of Records have been found
	others  []string // the elements that stand where the next should

	// Without Records:
	root, first string // the latter is the name of the root's first child
	doubt       error  // that the first is a record, until a second comes
}

func (f File) eachRecord(ctx context.Context, give func(int64, *element) error) error {
	opened, err := f.Open()
	if err != nil {
		return err
	}
	defer opened.Close()
	checked, err := input.Begin(opened)
	if err != nil {
		return err
	}
	w := &walk{File: f, ctx: ctx, budget: &budgeted{text: checked}, give: give}
	w.decoder = xml.NewDecoder(bufio.NewReaderSize(w.budget, 64<<10))
	w.decoder.CharsetReader = func(name string, raw io.Reader) (io.Reader, error) {
		// A declaration that could be read this far is not in UTF-16 any more.
		if f.IsDecoded || strings.HasPrefix(strings.ToLower(name), "utf-16") {
			return raw, nil
		}
		named, err := charset.ForReading(name)
		return input.Decode(raw, named), err
	}
	err = w.descend(0)
	if _, worded := errors.AsType[*sdk.Failure](err); err != nil && !worded && ctx.Err() == nil {
		return f.FailAt(w.line(), explain(err))
	}
	switch {
	case err != nil:
		return err
	case w.doubt != nil:
		return w.doubt
	case w.deepest == 0 && len(w.others) == 0 && w.root == "":
		return sdk.Failf("badInput", "%s has no XML element, so it is not a table", f.Name)
	// Only a parent with no other children shows that there are no records today.
	case w.deepest < len(f.Records) && (w.deepest < len(f.Records)-1 || len(w.others) > 0):
		where := strings.Join(f.Records[:w.deepest], ".")
		return &sdk.Failure{Place: sdk.At("records"), Code: "badInput", Message: fmt.Sprintf("%s has no element %q in %s; %s",
			f.Name, f.Records[w.deepest], cmp.Or(where, "the document"), suggest.Hint(f.Records[w.deepest], "those there", w.others))}
	}
	return nil
}

func explain(err error) string {
	syntax, ok := errors.AsType[*xml.SyntaxError](err)
	switch {
	case !ok:
		return err.Error()
	case strings.Contains(syntax.Msg, "UTF-8"):
		return "the text is not UTF-8; set encoding to the one that the file was saved in"
	case strings.Contains(syntax.Msg, "entity"):
		return syntax.Msg + "; only &amp;, &lt;, &gt;, &apos;, &quot; and numbers are expanded"
	}
	return "this is not well-formed XML: " + syntax.Msg
}

func (w *walk) line() int64 {
	line, _ := w.decoder.InputPos()
	return int64(line)
}

// descend reads the children of an element that is that deep on the way to the records.
func (w *walk) descend(depth int) error {
	for {
		w.budget.left = input.MaxRowBytes
		token, err := w.decoder.Token()
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		} else if err := cmp.Or(err, w.ctx.Err()); err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			if text := strings.Trim(string(token), " \t\r\n"); depth == 0 && text != "" {
				return fmt.Errorf("this is not well-formed XML: %.20q stands outside the root element", text)
			}
		case xml.StartElement:
			if err := w.visit(token, depth); err != nil {
				return err
			}
		}
	}
}

func (w *walk) visit(start xml.StartElement, depth int) error {
	name := start.Name.Local
	if depth == 0 && strings.EqualFold(name, "html") && len(w.Records) == 0 {
		return sdk.Failf("badInput", "%s is an HTML page, not a table", w.Name)
	}
	if depth == 0 && start.Name.Space == "urn:schemas-microsoft-com:office:spreadsheet" && len(w.Records) == 0 {
		return sdk.Failf("badInput", "%s is a workbook in the XML of Excel 2003; save it as .xlsx", w.Name)
	}
	if len(w.Records) == 0 {
		return w.visitUnnamed(start, depth)
	}
	if name != localName(w.Records[depth]) {
		if depth == w.deepest && len(w.others) < 100 && !slices.Contains(w.others, name) {
			w.others = append(w.others, name)
		}
		return w.skip()
	}
	if depth == w.deepest {
		w.deepest, w.others = depth+1, nil
	}
	if depth+1 < len(w.Records) {
		return w.descend(depth + 1)
	}
	return w.record(start, nil)
}

// visitUnnamed takes the root's children for the records, as long as nothing suggests that they are not.
func (w *walk) visitUnnamed(start xml.StartElement, depth int) error {
	name := start.Name.Local
	if depth == 0 {
		w.root = name
		return w.descend(1)
	}
	isFirst, path := w.first == "", w.root+"."+name
	if w.first = cmp.Or(w.first, name); name != w.first {
		return fmt.Errorf(`the root holds both <%s> and <%s>; say which are the records, as in records = %q, or records = %q for one row`, w.first, name, path, w.root)
	}
	return w.record(start, func(record *element) error {
		const ask = `<%s> may be a record or a wrapper around them; set records = %q, or records = %q`
		if inner := record.onlyRepeats(); inner != "" {
			return fmt.Errorf(ask, name, path+"."+inner, path)
		}
		// An only <order> in <orders> is a record, whatever it holds.
		w.doubt = nil
		if isFirst && !strings.HasPrefix(w.root, name) {
			if inner := record.wrapped(); inner != "" {
				w.doubt = w.FailAt(w.line(), fmt.Sprintf(ask, name, path+"."+inner, path))
			}
		}
		return nil
	})
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

func (w *walk) record(start xml.StartElement, vet func(*element) error) error {
	line := w.line()
	record, err := (&recordReader{decoder: w.decoder}).read(start, 0)
	if err == nil && vet != nil {
		err = vet(record)
	}
	if err != nil {
		return err
	}
	return w.give(line, record)
}

// skip is [xml.Decoder.Skip] within the limits, for an element of any size.
func (w *walk) skip() error {
	for depth := 1; depth > 0; {
		w.budget.left = input.MaxRowBytes
		token, err := w.decoder.Token()
		if err := cmp.Or(err, w.ctx.Err()); err != nil {
			return err
		}
		switch token.(type) {
		case xml.StartElement:
			if depth++; depth > input.MaxDepth {
				return errTooDeep
			}
		case xml.EndElement:
			depth--
		}
	}
	return nil
}

// budgeted keeps the decoder, which holds a whole token, from reading without end.
type budgeted struct {
	text io.Reader
	left int
}

func (b *budgeted) Read(buffer []byte) (int, error) {
	if b.left <= 0 {
		return 0, input.LongRow(0)
	}
	n, err := b.text.Read(buffer)
	b.left -= n
	return n, err
}
