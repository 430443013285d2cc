package message

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/jinja"
	"github.com/weft/weft/plugins/internal/xlsx"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const mostAttachedBytes = 25 << 20

type attachment struct {
	Name    string   `required:"true" help:"The file's name, as a template. It ends in .csv or .xlsx."`
	Table   string   `help:"The handle of the wire. By default the row set, or with per = \"row\" the message's own row."`
	Keys    []string `help:"With per = \"row\": attach the rows that match the message's row in these columns."`
	AllRows bool     `help:"With per = \"row\": attach the whole table to every message."`
}

type file struct {
	name, mediaType string
	content         []byte
}

var mediaTypes = map[string]string{".csv": "text/csv", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

const badExtension = "an attachment's name must end in .csv or .xlsx"

func (s *settings) nameSource(i int) jinja.Source {
	return jinja.Source{Setting: []string{"attach", strconv.Itoa(i), "name"}, Text: s.Attach[i].Name, PerRow: s.perRow()}
}

func (s *settings) checkAttachments(info sdk.Info) (problems []sdk.Problem) {
	for i, a := range s.Attach {
		problems = append(problems, s.nameSource(i).Check(info)...)
		problem := sdk.Problem{Place: sdk.At("attach", strconv.Itoa(i))}
		switch {
		case mediaTypes[extension(a.Name)] == "" && !strings.HasSuffix(a.Name, "}"):
			problem.Message = badExtension
		case !slices.Contains(info.Handles(), a.Table) && (a.Table != "" || !info.HasRows):
			problem.Message, problem.Hint = "table must name one of the node's wires", suggest.Hint(a.Table, "its tables", info.Handles())
		case len(a.Keys) > 0 && (!s.perRow() || a.AllRows):
			problem.Message = `keys needs per = "row", and cannot go with allRows`
		case s.perRow() && s.Email.ToColumn != "" && a.Table != "" && len(a.Keys) == 0 && !a.AllRows:
			problem.Message = fmt.Sprintf("each recipient would get every row of %q, those of the others too", a.Table)
			problem.Hint = `name the columns that tie its rows to a message's row, as in keys = ["customer"], or set allRows = true`
		default:
			continue
		}
		problems = append(problems, problem)
	}
	return problems
}

var errTooLarge = errors.New("the attachments pass 25 MiB, which few servers take; write a file, and send its path")

// attach gives each letter its files.
func (s *settings) attach(ctx context.Context, op sdk.Op, rowSet *table.Batch, letters []letter) error {
	for i, a := range s.Attach {
		rowsFor, err := s.attachedRows(ctx, op, i, rowSet)
		if err != nil {
			return err
		}
		names, err := s.render(ctx, op, s.nameSource(i), rowSet)
		if err != nil {
			return err
		}
		var made file
		for at, name := range names {
			mediaType := mediaTypes[extension(name)]
			if mediaType == "" {
				return &sdk.Failure{Place: sdk.At("attach", strconv.Itoa(i)), Code: "badInput", Message: fmt.Sprintf("%s, but message %d has %q", badExtension, at+1, name)}
			}
			l := &letters[at]
			if !s.isShared(a) || made.mediaType != mediaType {
				made.content, err = encode(ctx, op, name, rowsFor(at))
			}
			made.name, made.mediaType = name, mediaType
			if l.files = append(l.files, made); errors.Is(err, errTooLarge) || l.attachedBytes() > mostAttachedBytes {
				return &sdk.Failure{Place: sdk.At("attach"), Code: "tooLarge", Message: errTooLarge.Error()}
			} else if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func (l *letter) attachedBytes() (size int) {
	for _, f := range l.files {
		size += len(f.content)
	}
	return size
}

// isShared reports whether every message gets the same rows.
func (s *settings) isShared(a attachment) bool {
	return !s.perRow() || a.AllRows || (a.Table != "" && len(a.Keys) == 0)
}

// attachedRows returns a function that gives the rows of attachment i for each message.
func (s *settings) attachedRows(ctx context.Context, op sdk.Op, i int, rowSet *table.Batch) (_ func(message int) *table.Batch, err error) {
	a, rows := s.Attach[i], rowSet
	if a.Table != "" {
		if rows, err = whole(op.Table(ctx, a.Table)); err != nil {
			return nil, err
		}
	}
	if s.isShared(a) {
		return func(int) *table.Batch { return rows }, nil
	}
	if len(a.Keys) == 0 {
		return func(message int) *table.Batch { return rows.Slice(message, message+1) }, nil
	}
	var sides [2][]*table.Column
	for side, t := range []*table.Batch{rows, rowSet} {
		for _, key := range a.Keys {
			at, err := t.Schema().Lookup(key)
			if err != nil {
				subject := [...]string{"the attached table", "the row set"}[side]
				return nil, &sdk.Failure{Place: sdk.At("attach", strconv.Itoa(i), "keys"), Code: "columns", Message: fmt.Sprintf("%s has %v", subject, err)}
			}
			sides[side] = append(sides[side], t.Column(at))
		}
	}
	index := table.NewIndex(sides[0]...)
	found := index.Find(sides[1]...)
	return func(message int) *table.Batch { return rows.Take(index.Rows(found[message])) }, nil
}

func encode(ctx context.Context, op sdk.Op, name string, batch *table.Batch) (_ []byte, err error) {
	out, rows := &limitedBuffer{}, table.NewReader(batch.Schema(), batch)
	if extension(name) == ".xlsx" {
		_, err = xlsx.Write(ctx, out, []xlsx.Sheet{{Name: "Sheet1", Rows: rows}})
	} else {
		_, err = csv.Write(ctx, out, rows, csv.Options{Delimiter: ',', SpreadsheetSafe: true}, op.Log())
	}
	return out.content.Bytes(), err
}

type limitedBuffer struct{ content bytes.Buffer }

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if b.content.Len()+len(data) > mostAttachedBytes {
		return 0, errTooLarge
	}
	return b.content.Write(data)
}
