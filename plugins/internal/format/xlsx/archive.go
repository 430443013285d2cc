package xlsx

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/weft/weft/plugins/internal/input"
	"github.com/weft/weft/sdk"
)

// archive/zip fails a part that outgrows its stated size, so these limits are checked before anything is unpacked.
const (
	// Real sheets shrink to about a tenth, and very dull ones to a fiftieth.
	maxRatio      = 200
	harmlessBytes = 8 << 20

	maxSheetBytes   = 16 << 30
	maxStringsBytes = 1 << 30
	maxPartBytes    = 64 << 20
)

// archive is the zip file that holds a workbook's parts.
type archive struct {
	ctx   context.Context
	name  string
	size  uint64
	parts map[string]*zip.File // by name in lower case
}

func openArchive(ctx context.Context, file input.Blob) (*archive, error) {
	zipped, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, sdk.Failf("badInput", "%s is no xlsx workbook, or is cut short (%v); if it is text, set format", file.Name, err)
	}
	a := &archive{ctx: ctx, name: file.Name, size: uint64(file.Size()), parts: map[string]*zip.File{}}
	for _, part := range zipped.File {
		a.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return a, nil
}

func (a *archive) open(name string, limit uint64) (io.ReadCloser, error) {
	part := a.parts[strings.ToLower(name)]
	if part == nil {
		return nil, fmt.Errorf("it has no part %q", name)
	}
	if size := part.UncompressedSize64; size > limit || size > max(harmlessBytes, maxRatio*min(part.CompressedSize64, a.size)) {
		return nil, sdk.Failf("badInput", "%s is refused as a zip bomb: %s would unpack from %d bytes to %d; if it is genuine, export it as CSV",
			a.name, name, part.CompressedSize64, size)
	}
	content, err := part.Open()
	return cancellable{content, a.ctx}, err
}

type cancellable struct {
	io.ReadCloser
	ctx context.Context
}

func (c cancellable) Read(buffer []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.ReadCloser.Read(buffer)
}

// decode reads a small part whole. With no name it does nothing.
func (a *archive) decode(name string, into any) error {
	if name == "" {
		return nil
	}
	part, err := a.open(name, maxPartBytes)
	if err != nil {
		return err
	}
	defer part.Close()
	content, err := io.ReadAll(part)
	if err != nil {
		return err
	}
	return xml.Unmarshal(content, into)
}

// link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

type links []link

// linksOf returns a part's links, each with its target's whole name. The archive's own are those of "".
func (a *archive) linksOf(name string) (links, error) {
	folder, base := path.Split(name)
	var all struct {
		Links links `xml:"Relationship"`
	}
	list := folder + "_rels/" + base + ".rels"
	if a.parts[strings.ToLower(list)] == nil {
		return nil, nil
	}
	err := a.decode(list, &all)
	for i, l := range all.Links {
		if absolute, ok := strings.CutPrefix(l.Target, "/"); ok {
			all.Links[i].Target = absolute
		} else {
			all.Links[i].Target = path.Join(folder, l.Target)
		}
	}
	return all.Links, err
}

// to returns the first target of a type, or nothing.
func (all links) to(typ string) string {
	for _, l := range all {
		if path.Base(l.Type) == typ {
			return l.Target
		}
	}
	return ""
}
