package csv

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/weft/weft/internal/strftime"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// DateFormat writes dates and times by a pattern. If that has no time of day, a time's own follows its date.
type DateFormat struct{ layout *strftime.Layout }

// ParseDateFormat reads the setting.
func ParseDateFormat(pattern string) (*DateFormat, error) {
	if !strings.Contains(pattern, "%") {
		return nil, errors.New(`dateFormat has no directive, so every date would give that same text; write one like "%d.%m.%Y"`)
	}
	layout, err := strftime.Compile(pattern)
	return &DateFormat{layout}, err
}

// check may be called on nil.
func (d *DateFormat) check(schema table.Schema) error {
	for _, field := range schema {
		if d != nil && d.layout.HasZone() && field.Type == table.Datetime {
			failure := sdk.Failf("badInput", "dateFormat shows a zone, and column %q has none; give it one with timezone on its source, or toTimestamp(x, zone)", field.Name)
			failure.Place = sdk.At("dateFormat")
			return failure
		}
	}
	return nil
}

func (d *DateFormat) append(dst []byte, v table.Value) []byte {
	dst = d.layout.Append(dst, v.Time())
	if d.layout.HasTime() || v.Type() == table.Date {
		return dst
	}
	dst = v.Time().AppendFormat(dst, " 15:04:05.999999")
	if v.Type() == table.Timestamp {
		return append(dst, " +00:00"...)
	}
	return dst
}

// localizes reports whether values of a type are not written in the usual way.
func (o Options) localizes(typ table.Type) bool {
	return (o.DecimalComma && (typ == table.Decimal || typ == table.Float)) || (o.Dates != nil && typ.IsTime())
}

func (o Options) appendValue(dst []byte, v table.Value) []byte {
	switch {
	case !o.localizes(v.Type()):
		return v.AppendWritten(dst)
	case v.Type().IsTime():
		return o.Dates.append(dst, v)
	}
	written := v.AppendWritten(dst)
	if at := bytes.IndexByte(written[len(dst):], '.'); at >= 0 {
		written[len(dst)+at] = ','
	}
	return written
}

// encoder takes whole lines, and refuses a character that its encoding lacks.
type encoder struct {
	out     io.Writer
	encoder *encoding.Encoder
	lines   int64
}

func (e *encoder) Write(text []byte) (int, error) {
	encoded, done, err := transform.Bytes(e.encoder, text)
	if err != nil {
		lacking, _ := utf8.DecodeRune(text[done:])
		failure := sdk.Failf("badInput", "line %d has the character %#U, which the encoding lacks; replace it, or write UTF-8", e.lines+input.CountLineEnds(text[:done])+1, lacking)
		failure.Place = sdk.At("encoding")
		return 0, failure
	}
	e.lines += input.CountLineEnds(text)
	_, err = e.out.Write(encoded)
	return len(text), err
}
