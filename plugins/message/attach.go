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
	"github.com/weft/weft/plugins/internal/format/csv"
	"github.com/weft/weft/plugins/internal/format/xlsx"
	"github.com/weft/weft/plugins/internal/jinja"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const mostAttachedBytes = 25 << 20

type attachment struct {
	Name    string   `help:"The file's name, as a template. For a table it ends in .csv or .xlsx."`
	File    string   `help:"The path of a file to attach in place of a table, as a template. A write-file node that is wired to this one must have written it."`
	Table   string   `names:"table" help:"The handle of the wire. By default the row set, or the message's own row or group."`
	Keys    []string `help:"With a message for each row or group: attach the rows that match its own in these columns."`
	AllRows bool     `help:"With a message for each row or group: attach the whole table, or one file, to them all."`
}

type file struct {
	name, mediaType string
	content         []byte
}

var mediaTypes = map[string]string{".csv": "text/csv", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

const badExtension = "an attachment's name must end in .csv or .xlsx"

func (s *settings) attachmentSource(i int, setting, text string) jinja.Source {
	return jinja.Source{Setting: []string{"attach", strconv.Itoa(i), setting}, Text: text, PerRow: s.perRow()}
}

func (s *settings) checkAttachments(info sdk.Info) (problems []sdk.Problem) {
	for i, a := range s.Attach {
		problems = slices.Concat(problems, s.attachmentSource(i, "name", a.Name).Check(info), s.attachmentSource(i, "file", a.File).Check(info))
		problem := sdk.Problem{Place: sdk.At("attach", strconv.Itoa(i))}
		switch {
		case a.File != "" && (a.Table != "" || len(a.Keys) > 0):
			problem.Message = "file cannot go with table or keys"
		case a.File != "":
			continue
		case a.Name == "":
			problem.Message = "an attachment needs a name, or a file"
		case mediaTypes[extension(a.Name)] == "" && !strings.HasSuffix(a.Name, "}"):
			problem.Message = badExtension
		case !slices.Contains(info.Handles(), a.Table) && (a.Table != "" || !info.HasRows):
			problem.Message, problem.Hint = "table must name one of the node's wires", suggest.Hint(a.Table, "its tables", info.Handles())
		case len(a.Keys) > 0 && (!s.perRow() || a.AllRows):
			problem.Message = `keys needs per = "row" or "group", and cannot go with allRows`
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
		names, err := s.render(ctx, op, s.attachmentSource(i, "name", a.Name), rowSet, letters)
		if err != nil {
			return err
		}
		if a.File != "" {
			if err := s.attachWritten(ctx, op, i, rowSet, letters, names); err != nil {
				return err
			}
			continue
		}
		rowsFor, err := s.attachedRows(ctx, op, i, rowSet)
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
				made.content, err = encode(ctx, op, name, rowsFor(l.rows))
			}
			made.name, made.mediaType = name, mediaType
			l.files = append(l.files, made)
			if errors.Is(err, errTooLarge) || l.attachedBytes() > mostAttachedBytes {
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

// attachedRows returns a function that gives the rows of attachment i for a message with those rows of its own.
func (s *settings) attachedRows(ctx context.Context, op sdk.Op, i int, rowSet *table.Batch) (_ func(own *table.Batch) *table.Batch, err error) {
	a, rows := s.Attach[i], rowSet
	if a.Table != "" {
		if rows, err = whole(op.Table(ctx, a.Table)); err != nil {
			return nil, err
		}
	}
	if s.isShared(a) {
		return func(*table.Batch) *table.Batch { return rows }, nil
	}
	if len(a.Keys) == 0 {
		return func(own *table.Batch) *table.Batch { return own }, nil
	}
	theirs, err := columnsOf(rows, a.Keys)
	subject := "the attached table"
	if err == nil {
		_, err = columnsOf(rowSet, a.Keys)
		subject = "the row set"
	}
	if err != nil {
		return nil, &sdk.Failure{Place: sdk.At("attach", strconv.Itoa(i), "keys"), Code: "columns", Message: fmt.Sprintf("%s has %v", subject, err)}
	}
	index := table.NewIndex(theirs...)
	return func(own *table.Batch) *table.Batch {
		ours, _ := columnsOf(own, a.Keys) // they are those of the row set
		var matches []int32
		for _, key := range slices.Compact(slices.Sorted(slices.Values(index.Find(ours...)))) {
			matches = append(matches, index.Rows(key)...)
		}
		slices.Sort(matches)
		return rows.Take(matches)
	}, nil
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
