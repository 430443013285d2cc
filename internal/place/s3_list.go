package place

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/internal/glob"
)

func folderOf(key string) string { return key[:strings.LastIndexByte(key, '/')+1] }

func (s s3) List(ctx context.Context, path string) (listing Listing, _ error) {
	bucket, pattern := splitS3(path)
	describe := func(object minio.ObjectInfo, folder string) *File {
		return &File{Path: Origin(path) + "/" + object.Key, Name: strings.TrimPrefix(object.Key, folder), Size: object.Size, Modified: object.LastModified}
	}
	fixed := strings.IndexAny(pattern, "*?[")
	if fixed < 0 {
		object, err := s.StatObject(ctx, bucket, pattern, minio.StatObjectOptions{})
		if err == nil {
			listing.Files = []*File{describe(object, folderOf(pattern))}
		} else if minio.ToErrorResponse(err).StatusCode == http.StatusNotFound {
			err = nil
		}
		return listing, s3Failure(ctx, "read", path, err)
	}
	folder := folderOf(pattern[:fixed])
	rest := strings.TrimPrefix(pattern, folder)
	// The other cases of the name's fixed start are asked for one by one, as the whole folder may be vast.
	for i, start := range append([]string{pattern[len(folder):fixed]}, otherStarts(pattern[len(folder):fixed])...) {
		options := minio.ListObjectsOptions{Prefix: folder + start, Recursive: strings.Contains(rest, "/") || rest == "**"}
		for object := range s.ListObjectsIter(ctx, bucket, options) {
			switch name := strings.TrimPrefix(object.Key, folder); {
			case object.Err != nil && i == 0:
				return listing, s3Failure(ctx, "read", path, object.Err)
			case object.Err != nil: // a key may be allowed to list only its own prefix
			case object.Key == pattern:
				return Listing{Files: []*File{describe(object, folderOf(pattern))}}, nil
			case strings.HasSuffix(name, "/"):
			case glob.Matches(rest, name):
				listing.Files = append(listing.Files, describe(object, folder))
			case glob.MatchesInAnyCase(rest, name):
				listing.OtherCase = append(listing.OtherCase, describe(object, folder))
			}
		}
	}
	slices.SortFunc(listing.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	// A listing that is cancelled just ends.
	return listing, ctx.Err()
}

// otherStarts returns, for each letter of a text, the text up to there with that letter in its other case.
func otherStarts(text string) (starts []string) {
	for at, r := range text {
		for _, other := range []rune{unicode.ToUpper(r), unicode.ToLower(r)} {
			if other != r {
				starts = append(starts, text[:at]+string(other))
			}
		}
	}
	return starts
}
