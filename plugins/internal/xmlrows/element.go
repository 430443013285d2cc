package xmlrows

import (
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
	text       string // its own and its children's, if it has any of its own
}

func readElement(decoder *xml.Decoder, start xml.StartElement, depth int, count *int) (*element, error) {
	if *count++; *count > mostElements {
		return nil, errTooMany
	} else if depth > input.MaxDepth {
		return nil, errTooDeep
	}
	e := &element{name: start.Name.Local, attributes: slices.DeleteFunc(start.Attr, isAboutXML)}
	var text []byte
	var breaks []int // where each child stands in the text
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.StartElement:
			child, err := readElement(decoder, token, depth+1, count)
			if err != nil {
				return nil, err
			}
			e.children, breaks = append(e.children, child), append(breaks, len(text))
		case xml.EndElement:
			e.settleText(string(text), breaks)
			return e, nil
		}
	}
}

// settleText reads <note>a <b>bold</b> word</note> as one text.
func (e *element) settleText(own string, breaks []int) {
	if e.text = strings.TrimSpace(own); e.text == "" || len(breaks) == 0 {
		return
	}
	if first, last := breaks[0], breaks[len(breaks)-1]; strings.TrimSpace(own[first:]) == "" || strings.TrimSpace(own[:last]) == "" {
		return // a value beside its details, and no prose
	}
	var whole strings.Builder
	done := 0
	for i, at := range breaks {
		whole.WriteString(own[done:at] + e.children[i].text)
		done = at
	}
	e.text = strings.TrimSpace(whole.String() + own[done:])
}

func isAboutXML(a xml.Attr) bool {
	return a.Name.Space == "xmlns" || a.Name.Local == "xmlns" || a.Name.Space == "http://www.w3.org/2001/XMLSchema-instance"
}

// onlyRepeats names the children of an element that is no more than a wrapper around records.
func (e *element) onlyRepeats() string {
	isOther := func(child *element) bool {
		return child.name != e.children[0].name || len(child.children)+len(child.attributes) == 0
	}
	if len(e.children) < 2 || len(e.attributes) > 0 || slices.ContainsFunc(e.children, isOther) {
		return ""
	}
	return e.children[0].name
}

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
		if groups = append(groups, e.children[i:i+1:i+1]); places != nil {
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
	if len(e.attributes)+len(e.children) == 0 {
		return table.TextValue(e.text).AppendJSON(dst)
	}
	separator := byte('{')
	key := func(name string) {
		dst, separator = append(table.TextValue(name).AppendJSON(append(dst, separator)), ':'), ','
	}
	for _, a := range e.attributes {
		if slices.ContainsFunc(e.children, func(child *element) bool { return child.name == a.Name.Local }) {
			a.Name.Local = attributeMark + a.Name.Local
		}
		key(a.Name.Local)
		dst = table.TextValue(a.Value).AppendJSON(dst)
	}
	for _, group := range e.byName() {
		if key(group[0].name); len(group) == 1 {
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
