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

// unzip puts each archive's members in its place: those that match a pattern or, without one, its only file.
func unzip(ctx context.Context, files []*place.File, pattern string, copies *place.Copies) (all []*place.File, _ error) {
	for _, f := range files {
		if pattern == "" && !isZip(f.Path) && (f.Extension != ".zip" || format.Of(f.Path, "").Format != nil) {
			all = append(all, f)
			continue
		}
		members, err := unpack(ctx, f, pattern, copies, len(files) > 1)
		if _, worded := errors.AsType[*sdk.Failure](err); err != nil && !worded && ctx.Err() == nil {
			return nil, sdk.Failf("badInput", "%s cannot be unpacked (%v); it is damaged or cut short, so get a whole copy", f.Path, err)
		} else if err != nil {
			return nil, err
		}
		all = append(all, members...)
	}
	return all, nil
}

func unpack(ctx context.Context, archive *place.File, pattern string, copies *place.Copies, isOneOfMany bool) (files []*place.File, _ error) {
	content, err := archive.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	index, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name is ever used as a path on disk
		return nil, err
	}
	members, err := choose(archive.Path, index.File, pattern)
	if err != nil {
		return nil, err
	}
	// The reader holds each member to the size that it declares.
	room := uint64(min(max(alwaysUnpacked, mostUnpackedRatio*content.Size()), mostUnpacked))
	for _, member := range members {
		const encrypted = 1
		switch {
		case member.UncompressedSize64 > room || len(members) > mostMembers:
			return nil, sdk.Failf("badInput", "%s is refused as a zip bomb: it would unpack to over %d times its size, %s or %d files; if it is genuine, unpack it first",
				archive.Path, mostUnpackedRatio, sdk.ByteSize(mostUnpacked), mostMembers)
		case member.Flags&encrypted != 0:
			return nil, sdk.Failf("badInput", "%s has a password; unpack it first", archive.Path)
		case member.Method != zip.Store && member.Method != zip.Deflate:
			return nil, sdk.Failf("badInput", "%s is packed by method %d, and only Deflate is read; unpack it first", archive.Path, member.Method)
		}
		room -= member.UncompressedSize64
	}
	for _, member := range members {
		f := &place.File{Path: archive.Path + "/" + member.Name, Name: strings.TrimPrefix(member.Name, fixedFolder(cmp.Or(pattern, member.Name)))}
		if isOneOfMany {
			f.Name = archive.Name + "/" + member.Name
		}
		if f.Content, err = copies.Add(func(fresh func() io.Writer) error {
			packed, err := member.Open()
			if err == nil {
				defer packed.Close()
				_, err = io.Copy(fresh(), packed)
			}
			return cmp.Or(err, ctx.Err())
		}); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, content.Close()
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
		member.Name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(member.Name, `\`, "/")), "/")
		switch wanted := cmp.Or(pattern, "**"); {
		case !member.Mode().IsRegular() || strings.HasPrefix(member.Name, "__MACOSX/"):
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
	case len(members) == 0:
		return nil, sdk.Failf(place.CodeNotFound, "no file matches %s/%s; %s", archive, cmp.Or(pattern, "**"), suggest.Hint(pattern, "the files in it", names))
	case pattern == "" && len(members) > 1:
		return nil, sdk.Failf("badInput", "%s holds %d files, such as %q and %q; name one, or use a glob such as %q",
			archive, len(members), members[0].Name, members[1].Name, archive+"/**/*"+path.Ext(members[0].Name))
	}
	return members, nil
}
