package s3

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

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
	if err != nil {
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
	for object := range client.ListObjectsIter(ctx, bucket, options) {
		switch {
		case object.Err != nil:
			return "", nil, object.Err
		case object.Key == pattern:
			return folderOf(pattern), []string{pattern}, nil
		case !strings.HasSuffix(object.Key, "/") && glob.Matches(rest, strings.TrimPrefix(object.Key, folder)):
			keys = append(keys, object.Key)
		}
	}
	slices.Sort(keys)
	// A listing that is cancelled just ends.
	return folder, keys, ctx.Err()
}
