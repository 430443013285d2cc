package place

import (
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
)

type httpSettings struct {
	Headers        map[string]string `help:"Further headers of the request."`
	Bearer         string            `help:"A token for the header Authorization."`
	User           string            `help:"The name for basic authentication."`
	Password       string            `help:"Its password."`
	RequestTimeout time.Duration     `help:"How long one download may take." default:"1h"`
}

func (s *httpSettings) forClient() web.Settings {
	settings := web.Settings{Headers: map[string]string{"Accept": "*/*"}, Attempts: attempts, RequestTimeout: time.Hour}
	if s != nil {
		for name, value := range s.Headers {
			settings.Headers[http.CanonicalHeaderKey(name)] = value
		}
		settings.RequestTimeout = s.RequestTimeout
	}
	return settings
}

func (s *httpSettings) check(address string) *sdk.Problem {
	if problems := s.forClient().Check("path", address); len(problems) > 0 {
		return &problems[0]
	}
	if s != nil && s.Bearer != "" && s.User != "" {
		return &sdk.Problem{Place: sdk.At("http"), Message: "bearer and user are both given", Hint: "keep one of them"}
	}
	return nil
}

func (s *httpSettings) open(_ context.Context, _, _ string) (Place, error) {
	w := &website{client: s.forClient().NewClient(slog.New(slog.DiscardHandler))}
	switch {
	case s == nil:
	case s.Bearer != "":
		w.client.Credentials = web.Fixed("Bearer " + s.Bearer)
	case s.User != "":
		w.client.Credentials = web.Fixed("Basic " + base64.StdEncoding.EncodeToString([]byte(s.User+":"+s.Password)))
	}
	return w, nil
}

// website is the place of the one URL that it was last asked to list.
type website struct {
	client  *web.Client
	address *url.URL
}

func (*website) Close() {}

// List leaves the query out of the file's path, since it often holds a key.
func (w *website) List(_ context.Context, address string) (_ Listing, err error) {
	if w.address, err = web.ParseURL(address); err != nil {
		return Listing{}, err
	}
	return Listing{Files: []*File{{Path: w.address.Scheme + "://" + w.address.Host + w.address.Path, Name: path.Base("/" + w.address.Path)}}}, nil
}

var extensions = map[string]string{
	"text/csv": ".csv", "text/tab-separated-values": ".tsv", "application/json": ".json", "application/x-ndjson": ".jsonl",
	"application/xml": ".xml", "text/xml": ".xml", "application/zip": ".zip", "application/vnd.apache.parquet": ".parquet",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
}

func (w *website) Fetch(ctx context.Context, f *File, copies *Copies) error {
	var answer *web.Response
	kept, err := copies.Add(func(fresh func() io.Writer) (err error) {
		answer, err = w.client.Do(ctx, web.Request{Method: http.MethodGet, URL: w.address, Into: fresh})
		return err
	})
	switch status := web.Status(err); {
	case status == http.StatusNotFound || status == http.StatusGone:
		return pathFailure(CodeNotFound, "%v", err)
	case err != nil:
		return err
	case answer.Status != http.StatusOK:
		return pathFailure(web.Code, "GET %s: the answer is %d %s, and not a whole file", f.Path, answer.Status, http.StatusText(answer.Status))
	}
	f.Content, f.Size = kept, kept.size
	f.Modified, _ = http.ParseTime(answer.Header.Get("Last-Modified"))
	mediaType, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	if start := make([]byte, 512); mediaType == "text/html" {
		// Scripts often send a table under this type too, so the bytes decide.
		if n, _ := kept.section().Read(start); strings.HasPrefix(http.DetectContentType(start[:n]), mediaType) {
			return pathFailure(web.Code, "%s is a web page and no file of rows; it may want a login, or the download may have another address", f.Path)
		}
	}
	_, disposition, _ := mime.ParseMediaType(answer.Header.Get("Content-Disposition"))
	f.Extension = cmp.Or(path.Ext(disposition["filename"]), extensions[mediaType], path.Ext(answer.URL.Path))
	return nil
}
