package place

import (
	"archive/zip"
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/transform"

	"github.com/weft/weft/internal/charset"
)

// Digest is the same for two versions of a fetched file that differ only in how the same rows were saved: in line
// ends, a byte order mark, compression, or the times and authors that an archive or a workbook records.
func (f *File) Digest() (string, error) {
	content, err := f.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	sum := sha256.New()
	if archive, err := zip.NewReader(content, content.Size()); err == nil {
		slices.SortFunc(archive.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
		for _, member := range archive.File {
			if !isAboutWorkbook(member.Name) {
				fmt.Fprintln(sum, member.Name, member.CRC32, member.UncompressedSize64)
			}
		}
	} else if err := digestText(sum, content, strings.ToLower(path.Ext(f.Name))); err != nil {
		// One that is damaged still has its run, which will say so.
		sum.Reset()
		if _, err := io.Copy(sum, io.NewSectionReader(content, 0, content.Size())); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil)), nil
}

func isAboutWorkbook(member string) bool { return strings.HasPrefix(member, "docProps/") }

func digestText(sum io.Writer, content io.Reader, extension string) (err error) {
	const mostUnpacked = 16 << 30
	switch extension {
	case ".gz":
		if content, err = gzip.NewReader(content); err != nil {
			return err
		}
	case ".zst":
		unpacked, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		content = unpacked
	case ".parquet", ".xls":
		_, err := io.Copy(sum, content)
		return err
	}
	limited := &io.LimitedReader{R: content, N: mostUnpacked}
	lines := bufio.NewReaderSize(transform.NewReader(bufio.NewReaderSize(limited, 64<<10), charset.Decoder(nil)), 64<<10)
	for {
		line, isCut, err := lines.ReadLine()
		if err != nil {
			if limited.N == 0 || !errors.Is(err, io.EOF) {
				return cmp.Or(err, io.ErrUnexpectedEOF)
			}
			return nil
		}
		if _, err := sum.Write(line); err != nil {
			return err
		}
		if !isCut {
			fmt.Fprintln(sum)
		}
	}
}
