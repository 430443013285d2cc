package writefile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/s3test"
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
	expect(settings("new.csv", key, ""), "cannot read s3://data/new.csv: The specified key does not exist")

	for _, path := range []string{"in/b.csv", "in/a.csv", "in/.hidden.csv", "in/2026/c.csv", "in/a.json"} {
		put(path, one, nil)
	}
	expect(settings("in/*.csv", key, `, "fileColumn": "f"`), `f:text | 1, "a.csv" | 1, "b.csv"`)
	expect(settings("in/**/[!a].csv", key, `, "fileColumn": "f"`), `f:text | 1, "2026/c.csv" | 1, "b.csv"`)
	expect(settings("in/*.tsv", key, ""), "no object matches s3://data/in/*.tsv")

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
}
