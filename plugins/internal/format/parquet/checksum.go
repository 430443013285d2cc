package parquet

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// The library neither checks nor writes a page's checksum, so both are done here, on the stored bytes.

// The ids of PageHeader's fields in parquet.thrift.
const pageTypeField, pageSizeField, checksumField = 1, 3, 4

const dictionaryPage = 2

// pageHeader has the 32-bit fields of one, by id.
type pageHeader map[int16]int32

func readPageHeader(from thrift.TProtocol) (pageHeader, error) {
	ctx, header := context.Background(), pageHeader{}
	_, err := from.ReadStructBegin(ctx)
	for err == nil {
		var typ thrift.TType
		var id int16
		switch _, typ, id, err = from.ReadFieldBegin(ctx); {
		case err != nil:
		case typ == thrift.STOP:
			return header, from.ReadStructEnd(ctx)
		case typ == thrift.I32:
			header[id], err = from.ReadI32(ctx)
		default:
			err = from.Skip(ctx, typ)
		}
	}
	return header, err
}

// checkPages compares a column chunk's pages with their checksums. Any other damage is left for the library to report.
func checkPages(file io.ReaderAt, chunk *metadata.ColumnChunkMetaData) error {
	start := chunk.DataPageOffset()
	if chunk.HasDictionaryPage() && chunk.DictionaryPageOffset() > 0 {
		start = min(start, chunk.DictionaryPageOffset())
	}
	stored := bufio.NewReaderSize(io.NewSectionReader(file, start, chunk.TotalCompressedSize()), int(max(4<<10, min(chunk.TotalCompressedSize(), 64<<10))))
	headers := thrift.NewTCompactProtocolConf(&thrift.StreamTransport{Reader: stored}, nil)
	for page := 1; ; page++ {
		header, err := readPageHeader(headers)
		stated, has := header[checksumField]
		// A writer gives checksums to all of a chunk's data pages or to none.
		if err != nil || (!has && header[pageTypeField] != dictionaryPage) {
			return nil //nolint:nilerr // the chunk's end, or damage for the library to report
		}
		sum := crc32.NewIEEE()
		for left := int(header[pageSizeField]); left > 0; {
			part, _ := stored.Peek(min(left, stored.Size())) // a page that is cut short fails its checksum
			if len(part) == 0 {
				break
			}
			sum.Write(part)
			left -= len(part)
			_, _ = stored.Discard(len(part)) // they are in the buffer
		}
		if has && sum.Sum32() != uint32(stated) {
			return fmt.Errorf("page %d does not match its checksum", page)
		}
	}
}

// checksummer takes a file as the library writes it, a column chunk at a time, and adds a checksum to each page's header.
// That moves the pages, so it holds the footer back, for finish to correct.
type checksummer struct {
	out          io.Writer
	taken, given int64
	moved        map[int64]int64 // where the start and the end of each page are now
	footer       *bytes.Buffer   // set once the last row group has been written
}

const magic = "PAR1"

var errPageLayout = errors.New("the Parquet library wrote something other than whole pages")

func (c *checksummer) Write(data []byte) (int, error) {
	if c.footer != nil {
		return c.footer.Write(data)
	}
	for rest := data; len(rest) > 0; {
		size, parts, err := c.next(rest)
		for _, part := range parts {
			if err == nil {
				_, err = c.out.Write(part)
			}
			c.given += int64(len(part))
		}
		if err != nil {
			return 0, err
		}
		rest, c.taken = rest[size:], c.taken+int64(size)
		c.moved[c.taken] = c.given
	}
	return len(data), nil
}

// next returns the size of the first thing in data, and what to write for it.
func (c *checksummer) next(data []byte) (size int, parts [][]byte, _ error) {
	if c.taken == 0 {
		return len(magic), [][]byte{data[:len(magic)]}, nil
	}
	unread := bytes.NewBuffer(data)
	header, err := readPageHeader(thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: unread}, nil))
	headerSize := len(data) - unread.Len()
	bodySize, isPage := header[pageSizeField]
	switch {
	case err != nil || int(bodySize) > unread.Len():
		return 0, nil, errPageLayout
	case !isPage:
		return headerSize, nil, nil // a copy of the chunk's entry in the footer, which nothing points to
	}
	// Each field starts with a byte that has its id's distance from the last, and then its type. The first three are
	// numbers, as the checksum is, which goes after them.
	const nextID = 1 << 4
	at := 0
	for range checksumField - 1 {
		_, length := binary.Varint(data[at+1:])
		at += 1 + length
	}
	body := data[headerSize:][:bodySize]
	stamped := binary.AppendVarint(append(slices.Clone(data[:at]), data[0]), int64(int32(crc32.ChecksumIEEE(body))))
	stamped = append(append(stamped, data[at]-nextID), data[at+1:headerSize]...)
	return headerSize + len(body), [][]byte{stamped, body}, nil
}

// finish writes the footer, with the places and sizes that the pages have come to.
func (c *checksummer) finish() error {
	const tail = 4 + len(magic)
	footer, err := metadata.NewFileMetaData(c.footer.Bytes()[:c.footer.Len()-tail], nil)
	if err != nil {
		return err
	}
	for _, group := range footer.RowGroups {
		for _, column := range group.Columns {
			chunk, start := column.MetaData, column.MetaData.DataPageOffset
			if chunk.DictionaryPageOffset != nil {
				start, chunk.DictionaryPageOffset = *chunk.DictionaryPageOffset, new(c.moved[*chunk.DictionaryPageOffset])
			}
			added := c.moved[start+chunk.TotalCompressedSize] - c.moved[start] - chunk.TotalCompressedSize
			column.FileOffset, chunk.DataPageOffset = c.moved[start], c.moved[chunk.DataPageOffset]
			chunk.TotalCompressedSize += added
			chunk.TotalUncompressedSize += added
			group.TotalByteSize += added
			group.TotalCompressedSize = new(group.GetTotalCompressedSize() + added)
		}
		group.FileOffset = new(group.Columns[0].FileOffset)
	}
	size, err := footer.WriteTo(c.out, nil)
	if err == nil {
		_, err = c.out.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(size)), magic...))
	}
	return err
}
