package parquet

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/thrift/lib/go/thrift"
)

// The library does not check a page's checksum, so that is done here, on the stored bytes.

// The ids of PageHeader's fields in parquet.thrift.
const pageTypeField, pageSizeField, checksumField, dataHeaderField, dictionaryHeaderField = 1, 3, 4, 5, 7

const dataPage, dictionaryPage = 0, 2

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
		if !has {
			_, _ = stored.Discard(int(header[pageSizeField])) // the next header fails if this does
			continue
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
		if sum.Sum32() != uint32(stated) {
			return fmt.Errorf("page %d does not match its checksum", page)
		}
	}
}
