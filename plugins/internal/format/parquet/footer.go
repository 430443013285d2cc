package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/weft/weft/plugins/internal/input"
)

// The ids of FileMetaData.schema, and of SchemaElement.num_children and logicalType, in parquet.thrift.
const schemaField, childrenField, logicalTypeField = 2, 5, 10

// lastLogicalType is the id of the latest that the library knows.
const lastLogicalType = 18

var errManyChildren = errors.New("a column claims more fields than the footer lists")

// checkFooter refuses a schema whose element counts more children than there are elements: the library sets memory aside
// for them first, up to 32 GiB. Any other damage is left for the library to report.
func checkFooter(stored []byte) error {
	ctx := context.Background() // Thrift wants one even to read from memory
	err := eachElement(ctx, bytes.NewBuffer(stored), childrenField, thrift.I32, func(footer thrift.TProtocol, elements int) error {
		children, err := footer.ReadI32(ctx)
		if err == nil && int(children) >= elements {
			return errManyChildren
		}
		return err
	})
	if errors.Is(err, errManyChildren) {
		return err
	}
	return nil
}

// hideUnknownTypes renumbers each logical type that is newer than the library, which then passes over it and reads the
// column by its physical type, as the format asks. It reports whether there was one.
func hideUnknownTypes(stored []byte) (found bool) {
	ctx, rest := context.Background(), bytes.NewBuffer(stored)
	// Damage is left for the library to report.
	_ = eachElement(ctx, rest, logicalTypeField, thrift.STRUCT, func(footer thrift.TProtocol, _ int) error {
		// The high half of a field's first byte is the step from the id before. It is 0 where the id follows in full.
		header := len(stored) - rest.Len() - 1
		if rest.Len() > 0 && stored[header]>>4 != 0 && stored[header]&0x0f == thrift.COMPACT_STRUCT {
			union := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(rest.Bytes())}, nil)
			if _, _, id, err := union.ReadFieldBegin(ctx); err == nil && id > lastLogicalType {
				stored[header], found = stored[header]|0xf0, true
			}
		}
		return footer.Skip(ctx, thrift.STRUCT)
	})
	return found
}

// eachElement calls read at one field of each of the schema's elements, and tells it how many there are.
func eachElement(ctx context.Context, stored *bytes.Buffer, field int16, typ thrift.TType, read func(footer thrift.TProtocol, elements int) error) error {
	footer := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: stored}, nil)
	return readField(ctx, footer, schemaField, thrift.LIST, func() error {
		_, elements, err := footer.ReadListBegin(ctx)
		for i := 0; i < elements && err == nil; i++ {
			err = readField(ctx, footer, field, typ, func() error { return read(footer, elements) })
		}
		return err
	})
}

// plainFooter is empty unless the file ends in a footer that is not encrypted.
func plainFooter(blob input.Blob) []byte {
	var tail [8]byte
	end := blob.Size() - int64(len(tail))
	if n, _ := blob.ReadAt(tail[:], end); n < len(tail) || string(tail[4:]) != "PAR1" {
		return nil
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if size > end {
		return nil
	}
	footer := make([]byte, size)
	n, _ := blob.ReadAt(footer, end-size)
	return footer[:n]
}

// readField passes over one struct, and calls read at the field that is wanted.
func readField(ctx context.Context, from thrift.TProtocol, wanted int16, wantedType thrift.TType, read func() error) error {
	if _, err := from.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, typ, id, err := from.ReadFieldBegin(ctx)
		switch {
		case err != nil:
		case typ == thrift.STOP:
			return from.ReadStructEnd(ctx)
		case id == wanted && typ == wantedType:
			err = read()
		default:
			err = from.Skip(ctx, typ)
		}
		if err != nil {
			return err
		}
	}
}
