package parquet

import (
	"errors"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
)

// Snappy and Zstandard state their own size, and the library sets that much memory aside before it compares it with the
// page's. In a damaged file it can be gigabytes.
func init() {
	checkSize(compress.Codecs.Snappy, func(packed []byte) uint64 {
		size, _ := snappy.DecodedLen(packed) // decoding reports what is wrong with it
		return uint64(size)
	})
	checkSize(compress.Codecs.Zstd, func(packed []byte) uint64 {
		var header zstd.Header
		_ = header.Decode(packed) // likewise
		return header.FrameContentSize
	})
	for _, other := range []compress.Compression{compress.Codecs.Gzip, compress.Codecs.Brotli, compress.Codecs.Lz4Raw} {
		checkSize(other, func([]byte) uint64 { return 0 }) // for their empty pages
	}
}

func checkSize(compression compress.Compression, statedSize func(packed []byte) uint64) {
	if codec, err := compress.GetCodec(compression); err == nil {
		compress.RegisterCodec(compression, sizedCodec{codec, statedSize})
	}
}

type sizedCodec struct {
	compress.Codec
	statedSize func(packed []byte) uint64
}

// DecodeWithError is given a page of the size that the page's header says.
func (c sizedCodec) DecodeWithError(page, packed []byte) ([]byte, error) {
	if len(page) == 0 && len(packed) == 0 {
		return page, nil // a page of nulls has no values, and so nothing was compressed
	}
	if c.statedSize(packed) > uint64(len(page)) {
		return nil, errors.New("it claims to be larger than its header says")
	}
	return compress.Decode(c.Codec, page, packed)
}
