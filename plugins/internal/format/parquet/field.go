package parquet

import (
	"errors"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// levels count, from the root down to a node, those that may be absent and those that repeat.
type levels struct {
	defined, repeated int16
	depth             int
}

type shape uint8

const (
	single shape = iota
	record
	list
	mapping
)

// field puts the values of a node together from those of its leaves. Records and maps become json.
type field struct {
	name   string
	shape  shape
	typ    table.Type
	leaves []*leaf
	// present is the definition level from which it is not null. A list or map has items from one level further.
	present, repeated int16
	parts             []*field // a record's fields, a list's element, or a map's key and value
}

// schemaWalk makes the fields of a file's columns, in order.
type schemaWalk struct {
	name   string // of the file
	layout *schema.Schema
	leaves []*leaf
	given  table.Type // by the user, to the column at hand
}

// field follows LogicalTypes.md of the format, with its rules for older files.
func (f *schemaWalk) field(node schema.Node, above levels) (*field, error) {
	switch node.RepetitionType() {
	case parquet.Repetitions.Repeated:
		return f.repeating(node.Name(), list, above, func(within levels) ([]*field, error) {
			element, err := f.content(node, within)
			return []*field{element}, err
		})
	case parquet.Repetitions.Optional:
		above.defined++
	}
	return f.content(node, above)
}

// content is the field of a node whose own repetition has been counted.
func (f *schemaWalk) content(node schema.Node, at levels) (*field, error) {
	group, isGroup := node.(*schema.GroupNode)
	if !isGroup {
		l := newLeaf(f.layout.Column(len(f.leaves)))
		l.index = len(f.leaves)
		l.readTimesAs(f.given)
		f.leaves = append(f.leaves, l)
		return &field{name: validName(node.Name()), typ: l.typ, leaves: []*leaf{l}, present: at.defined}, nil
	}
	if at.depth++; at.depth > input.MaxDepth || group.NumFields() == 0 || strings.HasPrefix(group.LogicalType().String(), "Variant") {
		return nil, sdk.Failf("badInput", "%s: %.100q is a variant, a record with no fields, or nested over %d deep; write it as JSON text", f.name, node.Path(), input.MaxDepth)
	}
	inner := group.Field(0)
	items, _ := inner.(*schema.GroupNode)
	wraps := group.NumFields() == 1 && inner.RepetitionType() == parquet.Repetitions.Repeated
	switch kind := group.ConvertedType(); {
	case wraps && (kind == schema.ConvertedTypes.Map || kind == schema.ConvertedTypes.MapKeyValue) && items != nil && items.NumFields() == 2:
		return f.repeating(node.Name(), mapping, at, func(within levels) ([]*field, error) { return f.fields(items, within) })
	case wraps && (kind == schema.ConvertedTypes.List || kind == schema.ConvertedTypes.Map):
		return f.repeating(node.Name(), list, at, func(within levels) ([]*field, error) {
			if items != nil && items.NumFields() == 1 && items.Field(0).RepetitionType() != parquet.Repetitions.Repeated &&
				inner.Name() != "array" && inner.Name() != node.Name()+"_tuple" {
				return f.fields(items, within)
			}
			element, err := f.content(inner, within)
			return []*field{element}, err
		})
	}
	first := len(f.leaves)
	parts, err := f.fields(group, at)
	return &field{name: validName(node.Name()), shape: record, typ: table.JSON, leaves: f.leaves[first:], present: at.defined, parts: parts}, err
}

func validName(name string) string { return strings.ToValidUTF8(name, "\uFFFD") }

func (f *schemaWalk) fields(group *schema.GroupNode, at levels) (parts []*field, _ error) {
	for i := range group.NumFields() {
		part, err := f.field(group.Field(i), at)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (f *schemaWalk) repeating(name string, shape shape, at levels, partsOf func(within levels) ([]*field, error)) (*field, error) {
	first := len(f.leaves)
	parts, err := partsOf(levels{at.defined + 1, at.repeated + 1, at.depth})
	if err != nil {
		return nil, err
	}
	made := &field{name: validName(name), shape: shape, typ: table.JSON, leaves: f.leaves[first:], present: at.defined, repeated: at.repeated + 1, parts: parts}
	if shape == list && parts[0].typ.Depth() < table.MaxListDepth {
		made.typ = table.ListOf(parts[0].typ)
	}
	return made, nil
}

// read returns the next value, which is valid until the field is read again.
func (f *field) read() (table.Value, error) {
	first := f.leaves[0]
	if err := first.fill(); err != nil {
		return table.Value{}, err
	}
	switch {
	case first.defined() < f.present:
		return table.Value{}, f.skip()
	case f.shape == single:
		return first.take()
	case f.shape == record:
		return f.readRecord()
	case f.shape == mapping:
		return f.readMap()
	}
	elements, size := table.NewBuilder(f.parts[0].typ, 0), 0
	err := f.eachItem(func() error {
		element, err := f.parts[0].read()
		size += sizeOf(element)
		if err != nil {
			return err
		} else if size > input.MaxCellBytes {
			return errLongCell
		}
		elements.Append(element)
		return nil
	})
	value := table.ListValue(elements.Finish())
	if f.typ == table.JSON && err == nil {
		return table.JSONValue(value.AppendJSON(nil))
	}
	return value, err
}

// skip passes the one entry that each leaf has for something null or empty.
func (f *field) skip() error {
	for _, l := range f.leaves {
		if err := l.fill(); err != nil {
			return err
		}
		if l.defined() > f.present {
			return errors.New("its parts disagree on what is null, so the file is damaged")
		}
		l.at++
	}
	return nil
}

func (f *field) eachItem(read func() error) error {
	first := f.leaves[0]
	if first.defined() == f.present {
		return f.skip()
	}
	for {
		if err := read(); err != nil {
			return err
		}
		if err := first.fill(); errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil || first.repeats[first.at] < f.repeated {
			return err
		}
	}
}

func appendMember(object []byte, key string, from *field) ([]byte, error) {
	if len(object) > 1 {
		object = append(object, ',')
	}
	object = append(table.TextValue(key).AppendJSON(object), ':')
	value, err := from.read()
	if object = value.AppendJSON(object); len(object) > input.MaxCellBytes {
		return nil, errLongCell
	}
	return object, err
}

func (f *field) readRecord() (_ table.Value, err error) {
	object := []byte{'{'}
	for _, part := range f.parts {
		if object, err = appendMember(object, part.name, part); err != nil {
			return table.Value{}, err
		}
	}
	return table.JSONValue(append(object, '}'))
}

func (f *field) readMap() (table.Value, error) {
	object := []byte{'{'}
	err := f.eachItem(func() error {
		key, err := f.parts[0].read()
		if err == nil {
			object, err = appendMember(object, key.String(), f.parts[1])
		}
		return err
	})
	if err != nil {
		return table.Value{}, err
	}
	return table.JSONValue(append(object, '}'))
}
