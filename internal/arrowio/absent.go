package arrowio

import (
	"bytes"
	"errors"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/weft/weft/sdk/table"
)

// Arrow spends microseconds on each column of each frame. So a frame may leave out the columns that hold only nulls,
// as most do where every record has keys of its own. Its schema's metadata then has a mark for each of the table's columns.
const (
	presenceKey             = "weft:present"
	presentMark, absentMark = '1', '0'
	fewestAbsent            = 64 // that are worth leaving out
)

// presence is a mark for each column, or empty if all are present.
type presence string

func (p presence) has(column int) bool { return column >= len(p) || p[column] == presentMark }

func (p presence) absent() int { return strings.Count(string(p), string(absentMark)) }

func (p presence) metadata() *arrow.Metadata {
	if p == "" {
		return nil
	}
	return new(arrow.NewMetadata([]string{presenceKey}, []string{string(p)}))
}

func presenceIn(batch *table.Batch) presence {
	if len(batch.Columns()) < fewestAbsent || batch.Len() > mostNulls {
		return ""
	}
	marks := bytes.Repeat([]byte{presentMark}, len(batch.Columns()))
	for i, c := range batch.Columns() {
		if c.Nulls() != nil && c.Styles() == nil && bytes.IndexByte(asBytes(c.Nulls()), 0) < 0 {
			marks[i] = absentMark
		}
	}
	if found := presence(marks); found.absent() >= fewestAbsent {
		return found
	}
	return ""
}

func readPresence(record arrow.RecordBatch, columns int) (presence, error) {
	marks, found := record.Schema().Metadata().GetValue(presenceKey)
	if found && (len(marks) != columns || strings.Trim(marks, string([]byte{presentMark, absentMark})) != "") {
		return "", errors.New(presenceKey + " must have a 0 or a 1 for each column")
	}
	return presence(marks), nil
}
