package format

import (
	"context"
	"strings"

	"github.com/weft/weft/plugins/internal/format/jsonrows"
	"github.com/weft/weft/plugins/internal/format/xmlrows"
	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// markup is XML.
type markup struct{}

func (markup) isText() bool { return true }

func (markup) readsWith(r *Reading) ([]string, *sdk.Problem) {
	return []string{"records"}, parsed(new([]string), "records", r.Records, parseElementPath)
}

// parseElementPath takes the slashes of XPath too, which no name can hold.
func parseElementPath(path string) ([]string, error) {
	return jsonrows.ParsePath(strings.ReplaceAll(strings.TrimPrefix(path, "/"), "/", "."))
}

func (markup) Read(ctx context.Context, l *Load) error {
	file := xmlrows.File{Structure: &xmlrows.Structure{}}
	parsed(&file.Records, "records", l.Records, parseElementPath)
	return l.readTranscribed(ctx, &file.Structure.Revision, func(text input.Source, fresh func() *transcript) (table.Schema, error) {
		file.Source = text
		return file.Read(ctx, fresh().add)
	})
}
