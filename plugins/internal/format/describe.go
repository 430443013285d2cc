package format

import (
	"errors"

	"github.com/weft/weft/internal/place"
)

// Headed is a [Reader] that can announce the columns of large files without reading them through.
type Headed interface{ hasHeader() }

func (delimited) hasHeader() {}
func (columnar) hasHeader()  {}

// ErrTooLargeToDescribe is why a check does not learn the columns of other large files.
var ErrTooLargeToDescribe = errors.New("its files are too large to read in a check")

// IsLarge reports whether reading the files would hold up a check.
func IsLarge(files []*place.File) bool {
	const mostBytes = 2 << 20
	var size int64
	for _, f := range files {
		size += f.Size
	}
	return size > mostBytes
}

func (l *Load) isLarge() bool {
	files := make([]*place.File, len(l.Files))
	for i, f := range l.Files {
		files[i] = f.File
	}
	return IsLarge(files)
}
