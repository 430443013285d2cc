// Package fixed reads text in which each column takes the same characters of every line, as rows of text.
package fixed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/plugins/internal/input"
)

// Field is a stretch of each line. One without a name is left out.
type Field struct {
	Name  string
	Width int
}

// File is a text and its layout.
type File struct {
	input.Source
	Fields []Field
	// SkipRows counts the lines above the table, and SkipFooter those below it.
	SkipRows   *int
	SkipFooter int
	NoHeader   bool
	Nulls      []string
	Log        *slog.Logger
}

// Sink takes a row's line and its cells. An empty one is null.
type Sink func(line int64, cells []string) error

// Read gives the rows. If the widths turn out to count bytes, it starts again with a fresh sink.
func (f File) Read(ctx context.Context, fresh func() Sink) error {
	inBytes, err := f.read(ctx, fresh(), false)
	if inBytes && err == nil {
		f.Log.Info(f.Name + ": widths count bytes, since every line has that many, and not that many characters")
		_, err = f.read(ctx, fresh(), true)
	}
	return err
}

// read reports whether the lines were padded by a program that counts bytes.
func (f File) read(ctx context.Context, sink Sink, inBytes bool) (paddedInBytes bool, _ error) {
	var total, rows int
	for _, field := range f.Fields {
		total += field.Width
	}
	var cells []string
	top, allFull, anyWide := newHeader(f), true, false
	err := f.eachLine(ctx, func(number int64, line string) (err error) {
		if cells, err = f.cut(line, cells[:0], inBytes); err != nil {
			return f.FailAt(number, err.Error())
		}
		if top.covers(number, line, cells) {
			return nil
		}
		rows, allFull = rows+1, allFull && len(line) == total
		anyWide = anyWide || (allFull && utf8.RuneCountInString(line) < total)
		return sink(number, cells)
	})
	if err != nil {
		return false, err
	}
	return allFull && anyWide && rows > 1 && !f.IsDecoded, top.doubt()
}

// cut lets a line end early, since editors drop the spaces at its end.
func (f File) cut(line string, cells []string, inBytes bool) ([]string, error) {
	if !utf8.ValidString(line) {
		return nil, input.NotUTF8(0, line[input.FirstInvalid([]byte(line))])
	}
	if strings.Contains(line, "\t") {
		return nil, errors.New(`the line has a tab, which has no one width; for a file with tabs between its fields, set format = "tsv"`)
	}
	total := 0
	for _, field := range f.Fields {
		end := 0
		for n := 0; n < field.Width && end < len(line); n++ {
			_, size := utf8.DecodeRuneInString(line[end:])
			end += size
			if inBytes {
				n += size - 1
			}
		}
		if inBytes && end > field.Width {
			return nil, errors.New(`widths count bytes here, and one ends within a character; correct them, or set encoding = "utf-8" to count characters`)
		}
		if field.Name != "" {
			cells = append(cells, strings.Trim(line[:end], " "))
		}
		line, total = line[end:], total+field.Width
	}
	if rest := strings.TrimSpace(line); rest != "" {
		return nil, fmt.Errorf("the line goes on with %.20q after the %d characters of widths; correct them, or add an entry without a name to leave the rest out", rest, total)
	}
	return cells, nil
}
