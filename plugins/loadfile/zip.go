package loadfile

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
)

// The limits against bombs. Text seldom packs better than 50 to 1.
const (
	mostMembers       = 100_000
	alwaysUnpacked    = 64 << 20
	mostUnpackedRatio = 200
	mostUnpacked      = 64 << 30
)

func isZip(name string) bool { return strings.EqualFold(path.Ext(name), ".zip") }

var intoZip = regexp.MustCompile(`(?i)^(.*?\.zip)/(.+)$`)

// splitAtZip returns the path up to its first archive, and the rest, if there is any. A URL keeps its query.
func splitAtZip(pattern string) (outer, members string) {
	origin, query := place.Origin(pattern), ""
	rest := strings.TrimPrefix(pattern, origin)
	if at := strings.IndexByte(rest, '?'); at >= 0 && place.IsWeb(pattern) {
		rest, query = rest[:at], rest[at:]
	}
	if parts := intoZip.FindStringSubmatch(rest); parts != nil {
		return origin + parts[1] + query, parts[2]
	}
	return pattern, ""
}

// find returns the files at a path. If it leads into archives, they are those, and members is the rest of it.
func find(ctx context.Context, where place.Place, pattern string) (_ []*place.File, members string, _ error) {
	outer, members := splitAtZip(pattern)
	archives, err := place.Find(ctx, where, outer)
	if err == nil || members == "" {
		return archives, members, err
	}
	// A folder may have such a name.
	if files, plainErr := place.Find(ctx, where, pattern); plainErr == nil || !place.IsNotFound(err) {
		return files, "", plainErr
	}
	return nil, "", err
}

// unzipping is the archives of one node, which share the limits.
type unzipping struct {
	pattern   string // of their members, or empty for an only file
	namesEach bool   // a glob found them, so a member's name starts with its archive's
	copies    *place.Copies

	members          int
	packed, unpacked uint64
}

// unzip puts each archive's members in its place.
func (u *unzipping) unzip(ctx context.Context, files []*place.File) (all []*place.File, _ error) {
	var noMatch error
	for _, f := range files {
		if u.pattern == "" && !isZip(f.Path) && (f.Extension != ".zip" || format.Of(f.Path, "").Format != nil) {
			all = append(all, f)
			continue
		}
		members, err := u.unpack(ctx, f)
		switch _, worded := errors.AsType[*sdk.Failure](err); {
		case place.IsNotFound(err) && glob.IsPattern(u.pattern): // as a folder may have no match
			noMatch = cmp.Or(noMatch, err)
		case err != nil && !worded && ctx.Err() == nil:
			return nil, sdk.Failf("badInput", "%s cannot be unpacked (%v); it is damaged or cut short, so get a whole copy", f.Path, err)
		case err != nil:
			return nil, err
		}
		all = append(all, members...)
	}
	if len(all) == 0 {
		return nil, noMatch
	}
	return all, nil
}

// admit goes by the sizes that members declare, to which the reader holds them.
func (u *unzipping) admit(archive string, size int64, members []*zip.File) error {
	u.packed, u.members = u.packed+uint64(size), u.members+len(members)
	room := min(alwaysUnpacked+mostUnpackedRatio*u.packed, mostUnpacked)
	for _, member := range members {
		const encrypted = 1
		switch {
		case member.UncompressedSize64 > room-u.unpacked || u.members > mostMembers:
			return sdk.Failf("badInput", "%s is refused as a zip bomb: it would unpack to over %d times its size, %s or %d files; if it is genuine, unpack it first",
				archive, mostUnpackedRatio, sdk.ByteSize(mostUnpacked), mostMembers)
		case member.Flags&encrypted != 0:
			return sdk.Failf("badInput", "%s has a password; unpack it first", archive)
		case member.Method != zip.Store && member.Method != zip.Deflate:
			return sdk.Failf("badInput", "%s is packed by method %d, and only Deflate is read; unpack it first", archive, member.Method)
		case isZip(member.Name):
			return sdk.Failf("badInput", "%s holds another archive, %q; unpack the outer one first", archive, member.Name)
		}
		u.unpacked += member.UncompressedSize64
	}
	return nil
}

func (u *unzipping) unpack(ctx context.Context, archive *place.File) (files []*place.File, _ error) {
	content, err := archive.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	index, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever used as a path on disk
		return nil, err
	}
	members, err := choose(archive.Path, index.File, u.pattern)
	if err != nil {
		return nil, err
	}
	if err := u.admit(archive.Path, content.Size(), members); err != nil {
		return nil, err
	}
	for _, member := range members {
		f := &place.File{Path: archive.Path + "/" + member.Name, Name: strings.TrimPrefix(member.Name, fixedFolder(cmp.Or(u.pattern, member.Name)))}
		if u.namesEach {
			f.Name = archive.Name + "/" + member.Name
		}
		if f.Content, err = u.copies.Add(func(fresh func() io.Writer) error {
			packed, err := member.Open()
			if err != nil {
				return err
			}
			defer packed.Close()
			_, err = io.Copy(fresh(), cancellable{ctx, packed})
			return err
		}); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, content.Close()
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(buffer []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(buffer)
}

// fixedFolder returns the start of a pattern that has no wildcard, up to a slash.
func fixedFolder(pattern string) string {
	if at := strings.IndexAny(pattern, "*?["); at >= 0 {
		pattern = pattern[:at]
	}
	return pattern[:strings.LastIndexByte(pattern, '/')+1]
}

func choose(archive string, all []*zip.File, pattern string) (members []*zip.File, _ error) {
	var names []string
	for _, member := range all {
		if !utf8.ValidString(member.Name) {
			member.Name, _ = charmap.CodePage437.NewDecoder().String(member.Name) // as the format has it, and every byte has a meaning
		}
		member.Name = strings.ReplaceAll(member.Name, `\`, "/")
		isFile := member.Mode().IsRegular() // often only its last slash marks a folder
		member.Name = strings.TrimPrefix(path.Clean("/"+member.Name), "/")
		switch wanted := cmp.Or(pattern, "**"); {
		case !isFile || strings.HasPrefix(member.Name, "__MACOSX/"):
			continue
		case member.Name == pattern || glob.Matches(wanted, member.Name):
			members = append(members, member)
		case glob.IsPattern(wanted) && glob.MatchesInAnyCase(wanted, member.Name):
			return nil, sdk.Failf("badInput", "%s", glob.OtherCaseMessage(archive+"/"+pattern, member.Name))
		}
		names = append(names, member.Name)
	}
	slices.SortFunc(members, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(members); i++ {
		if members[i].Name == members[i-1].Name {
			return nil, sdk.Failf("badInput", "%s holds %q twice, and either may be meant; pack it anew", archive, members[i].Name)
		}
	}
	switch {
	case len(members) == 0 && len(names) == 0:
		return nil, sdk.Failf(place.CodeNotFound, "%s holds no file", archive)
	case len(members) == 0:
		return nil, sdk.Failf(place.CodeNotFound, "no file matches %s/%s; %s", archive, cmp.Or(pattern, "**"), suggest.Hint(pattern, "the files in it", names))
	case pattern == "" && len(members) > 1:
		likely := members[max(0, slices.IndexFunc(members, func(m *zip.File) bool { return format.Of(m.Name, "").Format != nil }))]
		return nil, sdk.Failf("badInput", "%s holds %d files, such as %q and %q; name one, or use a glob such as %q",
			archive, len(members), members[0].Name, members[1].Name, archive+"/**/*"+path.Ext(likely.Name))
	}
	return members, nil
}
