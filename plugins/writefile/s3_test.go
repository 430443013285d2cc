package writefile

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/testenv/s3test"
	"github.com/weft/weft/plugins/loadfile"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestS3(t *testing.T) {
	endpoint := s3test.ForTest(t)
	const key = `, "accessKey": "` + s3test.AccessKey + `", "secretKey": "` + s3test.SecretKey + `"`
	settings := func(path, key, more string) string {
		return fmt.Sprintf(`{"path": "s3://%s/%s", "s3": {"endpoint": %q%s}%s}`, s3test.Bucket, path, endpoint, key, more)
	}
	put := func(path string, rows *table.Batch, refusal error) {
		t.Helper()
		if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings(path, key, ""), Rows: rows, Refuse: refusal}); !errors.Is(err, refusal) {
			t.Fatalf("%s: %v", path, err)
		}
	}
	expect := func(settings, want string) {
		t.Helper()
		if got := loaded(t, sdk.Info{}, settings); !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %.200s, want %.200s", settings, got, want)
		}
	}
	one, two := sdktest.Table("v:int", "1"), sdktest.Table("v:int", "2")

	for _, path := range []string{"t.csv", "t.jsonl.gz", "t.xlsx", "t.parquet", "odd é+%20/a [1].csv"} {
		put(path, two, nil)
		put(path, one, nil)
		put(path, two, errors.New("a wire failed"))
		expect(settings(path, key, ""), "v:int | 1")
	}
	put("new.csv", one, errors.New("a wire failed"))
	expect(settings("new.csv", key, ""), "there is no file s3://data/new.csv")

	for _, path := range []string{"in/b.csv", "in/a.csv", "in/.hidden.csv", "in/2026/c.csv", "in/a.json"} {
		put(path, one, nil)
	}
	expect(settings("in/*.csv", key, `, "fileColumn": "f"`), `f:text | 1, "a.csv" | 1, "b.csv"`)
	expect(settings("in/**/[!a].csv", key, `, "fileColumn": "f"`), `f:text | 1, "2026/c.csv" | 1, "b.csv"`)
	expect(settings("in/*.tsv", key, ""), "no file matches s3://data/in/*.tsv")

	for _, path := range []string{"cased/jan-1.csv", "cased/jAn-2.csv", "cased/feb-1.csv", "cased/feb-2.CSV"} {
		put(path, one, nil)
	}
	for pattern, name := range map[string]string{"cased/jan-*.csv": "jAn-2.csv", "cased/feb-*.csv": "feb-2.CSV"} {
		expect(settings(pattern, key, ""), glob.OtherCaseMessage("s3://data/"+pattern, name))
	}
	expect(settings("cased/j[a]n-*.csv", key, `, "fileColumn": "f"`), `f:text | 1, "jan-1.csv"`)

	// This one is uploaded in parts.
	large := table.Record{{Name: "v", Value: table.TextValue(strings.Repeat("x", 17<<20))}}.Batch()
	put("large.csv", large, nil)
	expect(settings("large.csv", key, ""), `v:text | "`+large.Column(0).Text(0)+`"`)

	t.Setenv("AWS_ACCESS_KEY_ID", s3test.AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", s3test.SecretKey)
	for _, wrong := range []string{"", `, "accessKey": "` + s3test.AccessKey + `", "secretKey": "wrong"`} {
		expect(settings("t.csv", wrong, ""), "check accessKey, secretKey and region, and what the key may do")
	}

	profiles := filepath.Join(t.TempDir(), "credentials")
	if err := os.WriteFile(profiles, []byte("[night]\naws_access_key_id="+s3test.AccessKey+"\naws_secret_access_key="+s3test.SecretKey), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_SHARED_CREDENTIALS_FILE": profiles, "AWS_CONFIG_FILE": os.DevNull, "AWS_ENDPOINT_URL": endpoint,
	} {
		t.Setenv(name, value)
	}
	const byAWS = `{"path": "s3://data/t.csv", "s3": {"credentials": "aws"%s}}`
	expect(fmt.Sprintf(byAWS, ""), "v:int | 1")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	expect(fmt.Sprintf(byAWS, `, "profile": "night"`), "v:int | 1")
	if got := loaded(t, sdk.Info{}, fmt.Sprintf(byAWS, "")); !strings.HasPrefix(got, "cannot get AWS credentials") {
		t.Error(got)
	}
	role := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"AccessKeyId": %q, "SecretAccessKey": %q}`, s3test.AccessKey, s3test.SecretKey)
	}))
	defer role.Close()
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", role.URL)
	expect(fmt.Sprintf(byAWS, ""), "v:int | 1")

	client, err := minio.New(strings.TrimPrefix(endpoint, "http://"), &minio.Options{Creds: credentials.NewStaticV4(s3test.AccessKey, s3test.SecretKey, "")})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"t.csv": "text/csv; charset=utf-8", "t.jsonl.gz": "application/gzip", "t.parquet": "application/vnd.apache.parquet"} {
		if about, err := client.StatObject(t.Context(), s3test.Bucket, name, minio.StatObjectOptions{}); err != nil || about.ContentType != want {
			t.Error(name, about.ContentType, err)
		}
	}

	archiving := sdktest.Case{Settings: settings("in/*.csv", key, `, "afterSuccess": {"moveTo": "done/"}`)}
	for _, finishing := range []bool{false, true} {
		archiving.Info.Finishing = finishing
		result, err := sdktest.Run(t.Context(), loadfile.Type(), archiving)
		archiving.Info.Notes = result.Notes
		if err != nil {
			t.Fatal(err)
		}
	}
	expect(settings("in/*.csv", key, ""), "no file matches s3://data/in/*.csv")
	expect(settings("in/done/*.csv", key, `, "fileColumn": "f"`), `f:text | 1, "a.csv" | 1, "b.csv"`)
}
