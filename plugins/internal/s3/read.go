package s3

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/sdk"
)

// Object is one that has been fetched.
type Object struct {
	Path     string // from s3://
	Name     string // from the glob's last fixed folder
	Size     int64
	Modified time.Time
}

// Fetch writes the object at a path, or all that it matches as a glob, to out, one after another in name order.
// There is at least one. Each comes from a single request, so it is one version.
func (s *Settings) Fetch(ctx context.Context, glob string, out io.Writer) ([]Object, error) {
	client, err := s.connect()
	if err != nil {
		return nil, failure(ctx, "read", glob, err)
	}
	bucket, pattern := split(glob)
	folder, keys, err := list(ctx, client, bucket, pattern)
	if _, worded := errors.AsType[*sdk.Failure](err); worded {
		return nil, err
	} else if err != nil {
		return nil, failure(ctx, "read", glob, err)
	}
	if len(keys) == 0 {
		return nil, &sdk.Failure{Place: sdk.At("path"), Code: "fileNotFound", Message: "no object matches " + glob}
	}
	objects := make([]Object, len(keys))
	for i, key := range keys {
		objects[i] = Object{Path: scheme + bucket + "/" + key, Name: strings.TrimPrefix(key, folder)}
		body, about, _, err := minio.Core{Client: client}.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
		if err == nil {
			objects[i].Modified = about.LastModified
			objects[i].Size, err = io.Copy(out, body)
			body.Close()
		}
		if err != nil {
			return nil, failure(ctx, "read", objects[i].Path, err)
		}
	}
	return objects, nil
}

// list returns the keys that a pattern matches, and the folder that they share.
func list(ctx context.Context, client *minio.Client, bucket, pattern string) (folder string, keys []string, _ error) {
	folderOf := func(key string) string { return key[:strings.LastIndexByte(key, '/')+1] }
	fixed := strings.IndexAny(pattern, "*?[")
	if fixed < 0 {
		return folderOf(pattern), []string{pattern}, nil
	}
	folder = folderOf(pattern[:fixed])
	rest := strings.TrimPrefix(pattern, folder)
	options := minio.ListObjectsOptions{Prefix: pattern[:fixed], Recursive: strings.Contains(rest, "/") || rest == "**"}
	var leftOut string
	for object := range client.ListObjectsIter(ctx, bucket, options) {
		switch name := strings.TrimPrefix(object.Key, folder); {
		case object.Err != nil:
			return "", nil, object.Err
		case object.Key == pattern:
			return folderOf(pattern), []string{pattern}, nil
		case strings.HasSuffix(name, "/"):
		case glob.Matches(rest, name):
			keys = append(keys, object.Key)
		case leftOut == "" && glob.MatchesInAnyCase(rest, name):
			leftOut = name
		}
	}
	// The other cases of the name's fixed start are asked for one by one, as the whole folder may be vast.
	for _, start := range otherStarts(pattern[len(folder):fixed]) {
		options.Prefix = folder + start
		for object := range client.ListObjectsIter(ctx, bucket, options) {
			if leftOut != "" || object.Err != nil { // a key may be allowed to list only its own prefix
				break
			}
			if name := strings.TrimPrefix(object.Key, folder); !strings.HasSuffix(name, "/") && glob.MatchesInAnyCase(rest, name) {
				leftOut = name
			}
		}
	}
	if leftOut != "" {
		return "", nil, &sdk.Failure{Place: sdk.At("path"), Code: "badInput", Message: glob.OtherCaseMessage(scheme+bucket+"/"+pattern, leftOut)}
	}
	slices.Sort(keys)
	// A listing that is cancelled just ends.
	return folder, keys, ctx.Err()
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
