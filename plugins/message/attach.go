package message

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/csv"
	"github.com/weft/weft/plugins/internal/xlsx"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const mostAttachedBytes = 25 << 20

type attachment struct {
	Name  string `required:"true" help:"The file's name, which ends in .csv or .xlsx."`
	Table string `help:"The handle of the wire. By default, the row set."`
}

type file struct {
	name, mediaType string
	content         []byte
}

var mediaTypes = map[string]string{".csv": "text/csv", ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}

func (a attachment) extension() string { return strings.ToLower(path.Ext(a.Name)) }

func checkAttachments(attachments []attachment, info sdk.Info) (problems []sdk.Problem) {
	for i, a := range attachments {
		problem := sdk.Problem{Place: sdk.At("attach", strconv.Itoa(i))}
		switch {
		case mediaTypes[a.extension()] == "":
			problem.Message = "an attachment's name must end in .csv or .xlsx"
		case !slices.Contains(info.Handles(), a.Table) && (a.Table != "" || !info.HasRows):
			problem.Message, problem.Hint = "table must name one of the node's wires", suggest.Hint(a.Table, "its tables", info.Handles())
		default:
			continue
		}
		problems = append(problems, problem)
	}
	return problems
}

var errTooLarge = errors.New("the attachments pass 25 MiB, which few servers take; write a file, and send its path")

func makeAttachments(ctx context.Context, op sdk.Op, attachments []attachment, rowSet *table.Batch) (files []file, err error) {
	room := mostAttachedBytes
	for _, a := range attachments {
		rows := table.NewReader(rowSet.Schema(), rowSet)
		if a.Table != "" {
			if rows, err = op.Table(ctx, a.Table); err != nil {
				return nil, err
			}
		}
		out := &limitedBuffer{room: &room}
		if err := a.write(ctx, op, out, rows); errors.Is(err, errTooLarge) {
			return nil, &sdk.Failure{Place: sdk.At("attach"), Code: "tooLarge", Message: errTooLarge.Error()}
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", a.Name, err)
		}
		files = append(files, file{a.Name, mediaTypes[a.extension()], out.content.Bytes()})
	}
	return files, nil
}

func (a attachment) write(ctx context.Context, op sdk.Op, out io.Writer, rows table.Reader) (err error) {
	if a.extension() == ".xlsx" {
		_, err = xlsx.Write(ctx, out, []xlsx.Sheet{{Name: "Sheet1", Rows: rows}})
	} else {
		_, err = csv.Write(ctx, out, rows, csv.Options{Delimiter: ',', SpreadsheetSafe: true}, op.Log())
	}
	return err
}

type limitedBuffer struct {
	content bytes.Buffer
	room    *int
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if *b.room -= len(data); *b.room < 0 {
		return 0, errTooLarge
	}
	return b.content.Write(data)
}
