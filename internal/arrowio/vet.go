package arrowio

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/weft/weft/sdk/table"
)

// Arrow's reader allocates whatever counts a message claims, and running out of memory cannot be recovered from.
// So each message's metadata is vetted before Arrow sees it. These are positions and tags from Arrow's Message.fbs
// and Schema.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata = 6, 8, 10, 12
	schemaFields, schemaMetadata                                   = 6, 8
	fieldKind, fieldDictionary, fieldChildren, fieldMetadata       = 8, 12, 14, 16

	schemaMessage, recordBatchMessage = 1, 3
	lastPlainKind                     = 13 // struct; unions, maps and views come after it
)

const prefixSize = 8 // a continuation mark, and the length of the metadata

var endOfStream = [prefixSize]byte{0xff, 0xff, 0xff, 0xff}

// readVetted returns the start of the next message, up to its body. It panics on offsets that lead nowhere.
func readVetted(frame *io.LimitedReader, kind byte) ([]byte, error) {
	var prefix [prefixSize]byte
	if _, err := io.ReadFull(frame, prefix[:]); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(prefix[4:]))
	if [4]byte(prefix[:]) != [4]byte(endOfStream[:]) || size == 0 || size > frame.N {
		return nil, errors.New("it is not an Arrow stream of a schema and one record batch")
	}
	start := append(make([]byte, 0, prefixSize+size), prefix[:]...)[:prefixSize+size]
	metadata := start[prefixSize:]
	if _, err := io.ReadFull(frame, metadata); err != nil {
		return nil, err
	}
	message := flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}
	v := vetter{entriesLeft: len(metadata) / flatbuffers.SizeUOffsetT}
	sound := message.GetByteSlot(messageKind, 0) == kind && v.list(message, messageMetadata, nil)
	if sound && kind == schemaMessage {
		var schema flatbuffers.Table
		message.Union(&schema, flatbuffers.UOffsetT(message.Offset(messageHeader)))
		sound = message.GetInt64Slot(messageBodyLength, 0) == 0 && v.list(schema, schemaMetadata, nil) && v.list(schema, schemaFields, v.field)
	}
	if !sound {
		return nil, errors.New("its Arrow metadata is damaged, or has a type that weft does not use")
	}
	return start, nil
}

type vetter struct{ entriesLeft, depth int }

// list reports whether a list's entries could fit in the message, and whether each, if given, accepts them.
func (v *vetter) list(owner flatbuffers.Table, slot flatbuffers.VOffsetT, each func(flatbuffers.Table) bool) bool {
	at := flatbuffers.UOffsetT(owner.Offset(slot))
	if at == 0 {
		return true
	}
	count := owner.VectorLen(at)
	v.entriesLeft -= count
	sound := v.entriesLeft >= 0
	for i := 0; sound && each != nil && i < count; i++ {
		entry := owner.Vector(at) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
		sound = each(flatbuffers.Table{Bytes: owner.Bytes, Pos: owner.Indirect(entry)})
	}
	return sound
}

func (v *vetter) field(field flatbuffers.Table) bool {
	const deepest = table.MaxListDepth + 2 // a decimal is a struct of its parts
	v.depth++
	defer func() { v.depth-- }()
	return v.depth <= deepest && field.GetByteSlot(fieldKind, 0) <= lastPlainKind && field.Offset(fieldDictionary) == 0 &&
		v.list(field, fieldMetadata, nil) && v.list(field, fieldChildren, v.field)
}
