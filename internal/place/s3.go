package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/weft/weft/sdk"
)

type s3Settings struct {
	Endpoint     string `help:"The server's URL, such as https://s3.eu-west-1.amazonaws.com. With credentials = \"aws\" it may be left out."`
	Region       string `help:"The bucket's region. By default it follows the endpoint, or the server is asked."`
	Credentials  string `help:"aws takes them from the standard AWS variables, profile or role, in place of a key given here." enum:"given,aws" default:"given"`
	Profile      string `help:"The AWS profile, in place of that in AWS_PROFILE."`
	AccessKey    string `help:"The access key's id. Without a key, requests are anonymous."`
	SecretKey    string `help:"The access key's secret."`
	SessionToken string `help:"The token that goes with a temporary key."`
	Addressing   string `help:"Whether the bucket goes in the URL's path or its host. By default in the host only at Amazon, Google and Alibaba." enum:"auto,path,host" default:"auto"`
}

func (s *s3Settings) usesAWS() bool { return s.Credentials == "aws" }

func (s *s3Settings) check(path string) *sdk.Problem {
	if bucket, key := splitS3(path); s3utils.CheckValidBucketName(bucket) != nil || key == "" || strings.HasSuffix(key, "/") {
		return &sdk.Problem{Place: sdk.At("path"), Message: fmt.Sprintf("%q names no bucket and object", path), Hint: `give one such as "s3://reports/2026/sales.csv"`}
	}
	if s == nil {
		return &sdk.Problem{
			Place: sdk.At("path"), Message: "an s3:// path needs the setting s3",
			Hint: `such as s3 = { endpoint = "https://s3.eu-west-1.amazonaws.com", accessKey = "…", secretKey = "${secrets.s3}" }, or s3.credentials = "aws"`,
		}
	}
	switch _, err := parseEndpoint(s.Endpoint); {
	case err != nil && (s.Endpoint != "" || !s.usesAWS()):
		return &sdk.Problem{Place: sdk.At("s3", "endpoint"), Message: err.Error()}
	case s.usesAWS() && s.AccessKey+s.SecretKey+s.SessionToken != "":
		return &sdk.Problem{Place: sdk.At("s3", "credentials"), Message: `credentials = "aws" would ignore the key that is given`, Hint: "remove one of them"}
	case !s.usesAWS() && s.Profile != "":
		return &sdk.Problem{Place: sdk.At("s3", "profile"), Message: `profile needs credentials = "aws"`}
	case (s.AccessKey == "") != (s.SecretKey == "") || (s.SessionToken != "" && s.AccessKey == ""):
		return &sdk.Problem{Place: sdk.At("s3"), Message: "accessKey and secretKey go together", Hint: "give both, or neither for a public bucket"}
	}
	return nil
}

func splitS3(path string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(path, "s3://"), "/")
	return bucket, key
}

func parseEndpoint(endpoint string) (*url.URL, error) {
	u, err := url.Parse(endpoint)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery != "" {
		return nil, errors.New(`endpoint must be a scheme and a host and no more, such as "https://s3.eu-west-1.amazonaws.com"`)
	}
	return u, nil
}

// attempts is how often a request is tried. A node's retry setting is for longer outages.
const attempts = 4

func (s *s3Settings) open(ctx context.Context, _, path string) (Place, error) {
	// Unless the workflow asks for AWS's, no variable, file or metadata service is looked at.
	access := awsAccess{credentials: credentials.NewStaticV4(s.AccessKey, s.SecretKey, s.SessionToken)}
	if s.usesAWS() {
		var err error
		if access, err = loadAWS(ctx, s.Profile, s.Region); err != nil {
			return nil, &sdk.Failure{Place: sdk.At("s3", "credentials"), Code: "io", Message: "cannot get AWS credentials: " + err.Error()}
		}
	}
	u, err := parseEndpoint(cmp.Or(s.Endpoint, access.endpoint))
	if err != nil {
		return nil, s3Failure(ctx, "reach", path, err)
	}
	client, err := minio.New(u.Host, &minio.Options{
		Creds: access.credentials, Secure: u.Scheme == "https", Region: cmp.Or(s.Region, access.region), MaxRetries: attempts,
		BucketLookup: map[string]minio.BucketLookupType{"path": minio.BucketLookupPath, "host": minio.BucketLookupDNS}[s.Addressing],
	})
	return s3{client}, s3Failure(ctx, "reach", path, err)
}

type s3 struct{ *minio.Client }

func (s3) Close() {}

// Fetch takes an object in a single request, so it is one version.
func (s s3) Fetch(ctx context.Context, f *File, copies *Copies) (err error) {
	bucket, key := splitS3(f.Path)
	f.Content, err = copies.Add(func(fresh func() io.Writer) error {
		body, about, _, err := minio.Core{Client: s.Client}.GetObject(ctx, bucket, key, minio.GetObjectOptions{})
		if err == nil {
			defer body.Close()
			f.Size, f.Modified = about.Size, about.LastModified
			_, err = io.Copy(fresh(), body)
		}
		return s3Failure(ctx, "read", f.Path, err)
	})
	return err
}

// Stage relies on the server to show an upload only once it is whole.
func (s s3) Stage() Staging {
	return &heldStaging{commit: func(ctx context.Context, files []heldFile) error {
		for _, f := range files {
			bucket, key := splitS3(f.path)
			if _, err := s.PutObject(ctx, bucket, key, f.section(), f.size, minio.PutObjectOptions{SendContentMd5: true, ContentType: f.mediaType}); err != nil {
				return s3Failure(ctx, "write", f.path, err)
			}
		}
		return nil
	}}
}

func (s s3) Move(ctx context.Context, from, to string) error {
	var source minio.CopySrcOptions
	var target minio.CopyDestOptions
	source.Bucket, source.Object = splitS3(from)
	target.Bucket, target.Object = splitS3(to)
	if _, err := s.ComposeObject(ctx, target, source); err != nil {
		return s3Failure(ctx, "write", to, err)
	}
	return s3Failure(ctx, "remove", from, s.RemoveObject(ctx, source.Bucket, source.Object, minio.RemoveObjectOptions{}))
}

// s3Failure words an error of the server or the network. It keeps nil.
func s3Failure(ctx context.Context, verb, path string, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	code, hint := "io", ""
	switch answer := minio.ToErrorResponse(err); {
	case answer.StatusCode == http.StatusNotFound && verb == "read":
		code = CodeNotFound
	case answer.StatusCode == http.StatusForbidden:
		hint = "; check accessKey, secretKey and region, and what the key may do"
	case answer.StatusCode == 0:
		hint = "; check the endpoint"
	}
	return pathFailure(code, "cannot %s %s: %s%s", verb, path, strings.TrimSuffix(err.Error(), "."), hint)
}
