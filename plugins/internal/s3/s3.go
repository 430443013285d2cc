// Package s3 reads and writes objects on a server that speaks Amazon's S3 API.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/weft/weft/sdk"
)

const scheme = "s3://"

// IsPath reports whether a path names an object, or a glob of them.
func IsPath(path string) bool { return strings.HasPrefix(path, scheme) }

// Settings are a file node's s3 setting.
type Settings struct {
	Endpoint     string `help:"The server's URL, such as https://s3.eu-west-1.amazonaws.com." required:"true"`
	Region       string `help:"The bucket's region. By default it follows the endpoint, or the server is asked."`
	AccessKey    string `help:"The access key's id. Without a key, requests are anonymous."`
	SecretKey    string `help:"The access key's secret."`
	SessionToken string `help:"The token that goes with a temporary key."`
	Addressing   string `help:"Whether the bucket goes in the URL's path or its host. By default in the host only at Amazon, Google and Alibaba." enum:"auto,path,host" default:"auto"`
}

// Check says what is wrong with the settings, which may be nil, for a path of either sort.
// It ignores them for a local path, so that a parameter can switch between the two.
func (s *Settings) Check(path string) *sdk.Problem {
	if !IsPath(path) {
		return nil
	}
	if bucket, key := split(path); s3utils.CheckValidBucketName(bucket) != nil || key == "" || strings.HasSuffix(key, "/") {
		return &sdk.Problem{Place: sdk.At("path"), Message: fmt.Sprintf("%q names no bucket and object", path), Hint: `give one such as "s3://reports/2026/sales.csv"`}
	}
	if s == nil {
		return &sdk.Problem{
			Place: sdk.At("path"), Message: "an s3:// path needs the setting s3",
			Hint: `such as s3 = { endpoint = "https://s3.eu-west-1.amazonaws.com", accessKey = "…", secretKey = "${secrets.s3}" }`,
		}
	}
	if _, err := s.endpoint(); err != nil {
		return &sdk.Problem{Place: sdk.At("s3", "endpoint"), Message: err.Error()}
	}
	if (s.AccessKey == "") != (s.SecretKey == "") || (s.SessionToken != "" && s.AccessKey == "") {
		return &sdk.Problem{Place: sdk.At("s3"), Message: "accessKey and secretKey go together", Hint: "give both, or neither for a public bucket"}
	}
	return nil
}

func split(path string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, scheme), "/")
	return bucket, key
}

func (s *Settings) endpoint() (*url.URL, error) {
	u, err := url.Parse(s.Endpoint)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery != "" {
		return nil, errors.New(`endpoint must be a scheme and a host and no more, such as "https://s3.eu-west-1.amazonaws.com"`)
	}
	return u, nil
}

// attempts is how often a request is tried. A node's retry setting is for longer outages.
const attempts = 4

func (s *Settings) connect() (*minio.Client, error) {
	u, err := s.endpoint()
	if err != nil {
		return nil, err
	}
	return minio.New(u.Host, &minio.Options{
		// Static credentials, empty or not, are the only ones: no variable, file or metadata service is asked.
		Creds:  credentials.NewStaticV4(s.AccessKey, s.SecretKey, s.SessionToken),
		Secure: u.Scheme == "https", Region: s.Region, MaxRetries: attempts,
		BucketLookup: map[string]minio.BucketLookupType{"path": minio.BucketLookupPath, "host": minio.BucketLookupDNS}[s.Addressing],
	})
}

// failure words an error of the server or the network. It keeps nil.
func failure(ctx context.Context, verb, path string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	code, hint := "io", ""
	_, onDisk := errors.AsType[*fs.PathError](err)
	switch answer := minio.ToErrorResponse(err); {
	case onDisk:
		hint = "; set TMPDIR to a folder with room"
	case answer.StatusCode == http.StatusNotFound && verb == "read":
		code = "fileNotFound"
	case answer.StatusCode == http.StatusForbidden:
		hint = "; check accessKey, secretKey and region, and what the key may do"
	case answer.StatusCode == 0:
		hint = "; check the endpoint"
	}
	return &sdk.Failure{Place: sdk.At("path"), Code: code, Message: fmt.Sprintf("cannot %s %s: %s%s", verb, path, strings.TrimSuffix(err.Error(), "."), hint)}
}
