package xmlrows

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk/table"
)

// mostElements bounds the memory of one record.
const mostElements = 1_000_000

var (
	errTooDeep = fmt.Errorf("elements are nested deeper than the limit of %d", input.MaxDepth)
	errTooMany = fmt.Errorf("a record has over %d elements; set records to those that make the rows", mostElements)
)

// element is a record, or a part of one. Names have no namespace.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       string
}

// recordReader reads one record.
type recordReader struct {
	decoder  *xml.Decoder
	elements int
	text     strings.Builder // of all its elements
}

func (r *recordReader) read(start xml.StartElement, depth int) (*element, error) {
	if r.elements++; r.elements > mostElements {
		return nil, errTooMany
	} else if depth > input.MaxDepth {
		return nil, errTooDeep
	}
	e := &element{name: start.Name.Local, attributes: slices.DeleteFunc(start.Attr, isAboutXML)}
	from, isProse := r.text.Len(), false
	for {
		token, err := r.decoder.Token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			r.text.Write(token)
			isProse = isProse || (e.children != nil && len(bytes.TrimSpace(token)) > 0)
		case xml.StartElement:
			if e.children == nil {
				// "see <b>this</b>" is prose, and "5<unit>kg</unit>" a value with its details.
				own := r.text.String()[from:]
				e.text = strings.TrimSpace(own)
				isProse = e.text != "" && strings.HasSuffix(own, e.text+" ")
			}
			child, err := r.read(token, depth+1)
			if err != nil {
				return nil, err
			}
			e.children = append(e.children, child)
		case xml.EndElement:
			// A stray character between a record's fields must not turn them into prose.
			if e.children == nil || (isProse && depth > 0) {
				e.text, e.children = strings.TrimSpace(r.text.String()[from:]), nil
			} else if isProse {
				e.text = strings.TrimSpace(r.text.String()[from:])
			}
			return e, nil
		}
	}
}

func isAboutXML(a xml.Attr) bool {
	return a.Name.Space == "xmlns" || a.Name.Local == "xmlns" || a.Name.Space == "http://www.w3.org/2001/XMLSchema-instance"
}

// onlyRepeats names the children of an element that is no more than a wrapper around records.
func (e *element) onlyRepeats() string {
	isOther := func(child *element) bool {
		return child.name != e.children[0].name || child.isLeaf()
	}
	if len(e.children) < 2 || len(e.attributes) > 0 || slices.ContainsFunc(e.children, isOther) {
		return ""
	}
	return e.children[0].name
}

// wrapped returns the path to what may be records within an element: those with parts that repeat, or an only child.
func (e *element) wrapped() string {
	for _, group := range e.byName() {
		child := group[0]
		if len(group) > 1 && !child.isLeaf() {
			return child.name
		}
		if inner := child.wrapped(); inner != "" {
			return child.name + "." + inner
		}
		if len(e.children) == 1 && len(e.attributes) == 0 && child.text == "" && !child.isLeaf() {
			return child.name
		}
	}
	return ""
}

func (e *element) isLeaf() bool { return len(e.children)+len(e.attributes) == 0 }

// byName groups the children, in order of first appearance.
func (e *element) byName() (groups [][]*element) {
	const few = 16
	var places map[string]int
	if len(e.children) > few {
		places = map[string]int{}
	}
	for i, child := range e.children {
		at, known := places[child.name]
		if places == nil {
			at = slices.IndexFunc(groups, func(group []*element) bool { return group[0].name == child.name })
			known = at >= 0
		}
		if known {
			groups[at] = append(groups[at], child)
			continue
		}
		groups = append(groups, e.children[i:i+1:i+1])
		if places != nil {
			places[child.name] = len(groups) - 1
		}
	}
	return groups
}

func appendList(dst []byte, elements []*element) []byte {
	dst = append(dst, '[')
	for i, e := range elements {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = e.appendJSON(dst)
	}
	return append(dst, ']')
}

func (e *element) appendJSON(dst []byte) []byte {
	if e.isLeaf() {
		return table.TextValue(e.text).AppendJSON(dst)
	}
	separator := byte('{')
	key := func(name string) {
		dst, separator = append(table.TextValue(name).AppendJSON(append(dst, separator)), ':'), ','
	}
	groups, isChild := e.byName(), map[string]bool{}
	for _, group := range groups {
		isChild[group[0].name] = true
	}
	for _, a := range e.attributes {
		if isChild[a.Name.Local] {
			a.Name.Local = attributeMark + a.Name.Local
		}
		key(a.Name.Local)
		dst = table.TextValue(a.Value).AppendJSON(dst)
	}
	for _, group := range groups {
		key(group[0].name)
		if len(group) == 1 {
			dst = group[0].appendJSON(dst)
		} else {
			dst = appendList(dst, group)
		}
	}
	if e.text != "" {
		key("#text")
		dst = table.TextValue(e.text).AppendJSON(dst)
	}
	return append(dst, '}')
}
