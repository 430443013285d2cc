// Package biff decodes the records of an .xls workbook, as Excel 5.0 to 2003 saved them (BIFF5 and BIFF8). The names of
// records are those of Microsoft's [MS-XLS].
package biff

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/richardlehane/mscfb"
)

// Refusal says why a file that is not damaged cannot be read, and what to do about it. It follows the file's name.
type Refusal string

func (r Refusal) Error() string { return string(r) }

const (
	errPassword Refusal = "has a password, or is encrypted to protect it; save it without that"
	errTooOld   Refusal = "is from Excel 4 or earlier; open it in a spreadsheet and save it as .xlsx"
	errNoBook   Refusal = "is an Office file, but no workbook"
)

const containerMark = "\xd0\xcf\x11\xe0"

// Starts reports whether a file that begins so is for [Open]: an Office container, or records without one.
func Starts(head []byte) bool {
	isBOF := len(head) >= 4 && head[0] == 0x09 && head[1] <= 0x08 && head[2] <= 20 && head[3] == 0
	return isBOF || bytes.HasPrefix(head, []byte(containerMark))
}

// maxDirectoryBytes holds 3,000 entries. The library keeps a path for each, so nested ones take the square of that.
const maxDirectoryBytes = 384 << 10

// rationed fails once so many bytes have been read.
type rationed struct {
	io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(buffer []byte, offset int64) (int, error) {
	if r.left -= int64(len(buffer)); r.left < 0 {
		return 0, errors.New("its directory is too large")
	}
	return r.ReaderAt.ReadAt(buffer, offset)
}

// readStream returns the workbook's records.
func readStream(file *io.SectionReader) ([]byte, error) {
	var mark [len(containerMark)]byte
	if _, err := file.ReadAt(mark[:], 0); err != nil {
		return nil, err
	}
	if string(mark[:]) != containerMark {
		return readAll(io.NewSectionReader(file, 0, file.Size()), file.Size())
	}
	source := &rationed{file, maxDirectoryBytes}
	container, err := mscfb.New(source)
	if err != nil {
		return nil, err
	}
	source.left = 2 * file.Size()
	streams := map[string]*mscfb.File{}
	for _, stream := range container.File {
		if len(stream.Path) == 0 {
			streams[strings.ToLower(stream.Name)] = stream
		}
	}
	if streams["encryptedpackage"] != nil {
		return nil, errPassword
	}
	for _, name := range []string{"workbook", "book"} {
		if stream := streams[name]; stream != nil && stream.Size > file.Size() {
			return nil, fmt.Errorf("it is cut short at %d bytes", file.Size())
		} else if stream != nil {
			return readAll(stream, stream.Size)
		}
	}
	return nil, errNoBook
}

// readAll takes small steps, as the library's time grows with the square of the sectors in one read.
func readAll(stream io.Reader, size int64) ([]byte, error) {
	const step = 32 << 10
	data := make([]byte, size)
	for at := 0; at < len(data); at += step {
		if _, err := io.ReadFull(stream, data[at:min(at+step, len(data))]); err != nil {
			return nil, err
		}
	}
	return data, nil
}
