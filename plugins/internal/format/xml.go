package format

import (
	"context"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/plugins/internal/jsonrows"
	"github.com/weft/weft/plugins/internal/xmlrows"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// markup is XML.
type markup struct{}

func (markup) isText() bool { return true }

func (markup) readsWith(r *Reading) ([]string, *sdk.Problem) {
	return []string{"records"}, parsed(new([]string), "records", r.Records, jsonrows.ParsePath)
}

func (markup) Read(ctx context.Context, l *Load) error {
	return l.readTranscribed(ctx, func(text input.Source, fresh func() *transcript) (table.Schema, error) {
		file := xmlrows.File{Source: text, IsDecoded: l.encoding != nil}
		parsed(&file.Records, "records", l.Records, jsonrows.ParsePath)
		return file.Read(ctx, func() xmlrows.Sink { return fresh().add })
	})
}
