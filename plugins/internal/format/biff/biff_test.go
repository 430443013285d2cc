package biff

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

// stored returns a record. An int takes 16 bits, a string its bytes, and any other field its own size.
func stored(typ int, fields ...any) []byte {
	var data []byte
	for _, field := range fields {
		switch field := field.(type) {
		case int:
			data = binary.LittleEndian.AppendUint16(data, uint16(field))
		case string:
			data = append(data, field...)
		default:
			data, _ = binary.Append(data, binary.LittleEndian, field)
		}
	}
	return append([]byte{byte(typ), byte(typ >> 8), byte(len(data)), byte(len(data) >> 8)}, data...)
}

const biff5, biff8 = 0x0500, 0x0600

func workbook(version int, shared []byte, cells ...[]byte) []byte {
	name := map[int]string{biff5: "\x01S", biff8: "\x01\x00S"}[version]
	globals := func(offset int) []byte {
		return slices.Concat(stored(bofRecord, version, 5), shared, stored(boundSheetRecord, uint32(offset), 0, name), stored(eofRecord))
	}
	return slices.Concat(globals(len(globals(0))), stored(bofRecord, version, 0x10), slices.Concat(cells...), stored(eofRecord))
}

func describe(stream []byte) string {
	w, err := Open(io.NewSectionReader(bytes.NewReader(stream), 0, int64(len(stream))))
	if err != nil {
		return err.Error()
	}
	var parts []string
	for position := range min(len(w.Sheets), 3) {
		content, err := w.Content(position)
		if err != nil {
			return err.Error()
		}
		err = content.EachRow(func(cells []Cell) (bool, error) {
			for _, c := range cells {
				shown := []any{Blank: "blank", Number: c.Number, Text: c.Text, Bool: c.Number != 0, Error: c.Text, NotComputed: "?"}[c.Kind]
				parts = append(parts, fmt.Sprintf("%c%d=%v", 'A'+c.Column, c.Row+1, shown))
			}
			return true, nil
		})
		if err != nil {
			return err.Error()
		}
		for at, note := range content.Notes {
			parts = append(parts, fmt.Sprint(at, note))
		}
	}
	return strings.Join(parts, " ")
}

func formula(column int, result any) []byte { return stored(formulaRecord, 0, column, 0, result) }

var workbooks = map[string][]byte{
	"A1=-3 B1=1.25 C1=1 A2=0.1": workbook(biff8, nil,
		stored(numberRecord, 1, 0, 0, 0.1), stored(mulRKRecord, 0, 0, 0, int32(-3<<2|2), 0, int32(125<<2|3), 0, uint32(0x3ff00000), 2)),
	"A1=2 B1=blank": workbook(biff8, nil, stored(mulBlankRecord, 0, 0, 0, 0, 1), stored(numberRecord, 0, 0, 0, 2.0)),
	// The first text has a run and widens where it is continued, and the second starts a part of its own.
	"A1=abł B1=é": workbook(biff8,
		slices.Concat(stored(sstRecord, uint32(2), uint32(2), 3, "\x08", 1, "ab"), stored(continueRecord, "\x01", int('ł'), "run."), stored(continueRecord, 1, "\x00\xe9")),
		stored(labelSSTRecord, 0, 0, 0, uint32(0)), stored(labelSSTRecord, 0, 1, 0, uint32(1))),
	"A1=0 B1=true C1=#N/A D1=blank E1=ok": workbook(biff8, nil,
		formula(0, 0.0), formula(1, uint64(noNumber|1<<16|boolResult)), formula(2, uint64(noNumber|0x2a<<16|errorResult)), formula(3, uint64(noNumber|emptyResult)),
		formula(4, uint64(noNumber|textResult)), stored(shrFmlaRecord), stored(stringRecord, 2, "\x00ok")),
	"A1=?": workbook(biff8, nil, formula(0, 0.0)),
	"A1=0": workbook(biff8, stored(recalcIDRecord), formula(0, 0.0)),
	"A2=1": workbook(biff8, nil, stored(bofRecord, biff8, 0x20), stored(numberRecord, 0, 0, 0, 9.0), stored(eofRecord), stored(numberRecord, 1, 0, 0, 1.0)),
	"{1 2}late": workbook(biff8, nil,
		stored(objRecord, 0x15, 18, 0x19, 7), stored(txoRecord, [10]byte{}, 4, [6]byte{}), stored(continueRecord, "\x00late"), stored(noteRecord, 1, 2, 0, 7)),
	"A1=Юг {0 0}abc": workbook(biff5, stored(codePageRecord, 1251),
		stored(labelRecord, 0, 0, 0, 2, "\xde\xe3"), stored(noteRecord, 0, 0, 3, "ab"), stored(noteRecord, 0xffff, 0, 1, "c")),

	string(errPassword):                      workbook(biff8, stored(filePassRecord, 1)),
	"it has no shared string 0":              workbook(biff8, nil, stored(labelSSTRecord, 0, 0, 0, uint32(0))),
	"a record of type 0x203 is too short":    workbook(biff8, nil, stored(numberRecord, 0, 0, 0)),
	"row 1 has a value past the last column": workbook(biff8, nil, stored(numberRecord, 0, 256, 0, 1.0)),
	errCutShort.Error():                      bytes.TrimSuffix(workbook(biff8, nil), stored(eofRecord)),
}

func TestRecords(t *testing.T) {
	for want, stream := range workbooks {
		if got := describe(stream); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// FuzzRecords holds any records to give cells of valid text, or an error.
func FuzzRecords(f *testing.F) {
	for _, stream := range workbooks {
		f.Add(stream)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		if got := describe(stream); strings.ToValidUTF8(got, "") != got {
			t.Fatalf("got %q", got)
		}
	})
}
