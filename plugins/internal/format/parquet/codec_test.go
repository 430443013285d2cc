package parquet

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

func TestAPageThatClaimsGigabytesIsRefusedUnread(t *testing.T) {
	values, _, err := array.FromJSON(memory.DefaultAllocator, arrow.BinaryTypes.String, strings.NewReader(`["some text", null]`))
	if err != nil {
		t.Fatal(err)
	}
	rows := array.NewTableFromSlice(arrow.NewSchema([]arrow.Field{{Name: "v", Type: values.DataType(), Nullable: true}}, nil), [][]arrow.Array{{values}})
	for _, c := range []struct {
		compression   compress.Compression
		start, damage string
	}{
		{compress.Codecs.Snappy, "\x0d\x30\x09\x00\x00", "\xff\xff\xff\xff\x07"},
		{compress.Codecs.Zstd, "\x28\xb5\x2f\xfd", "\x28\xb5\x2f\xfd\x80\x00\xff\xff\xff\x7f"},
	} {
		for _, version := range []parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2} {
			var out bytes.Buffer
			properties := parquet.NewWriterProperties(parquet.WithCompression(c.compression), parquet.WithDataPageVersion(version))
			if err := pqarrow.WriteTable(rows, &out, 10, properties, pqarrow.DefaultWriterProps()); err != nil {
				t.Fatal(err)
			}
			stored := out.Bytes()
			if got, err := load(stored); err != nil || got != "v:text\n\"some text\"\nnull" {
				t.Errorf("%s gave %v\n%s", c.compression, err, got)
			}
			page := bytes.Index(stored, []byte(c.start))
			if page < 0 {
				t.Fatalf("no page of %s starts with %q", c.compression, c.start)
			}
			copy(stored[page:], c.damage)
			if _, err := load(stored); err == nil || !strings.Contains(err.Error(), "larger than its header says") {
				t.Errorf("%s gave %v", c.compression, err)
			}
		}
	}
}

func TestAPageWithNoValuesIsNotDecompressed(t *testing.T) {
	for _, compression := range []compress.Compression{compress.Codecs.Snappy, compress.Codecs.Zstd, compress.Codecs.Gzip, compress.Codecs.Brotli, compress.Codecs.Lz4Raw} {
		codec, err := compress.GetCodec(compression)
		if err != nil {
			t.Fatal(err)
		}
		if page, err := compress.Decode(codec, nil, nil); err != nil || len(page) > 0 {
			t.Errorf("%s gave %q, %v", compression, page, err)
		}
	}
}
