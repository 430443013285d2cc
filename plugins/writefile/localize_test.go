package writefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/sdk/sdktest"
)

func TestCSVOptions(t *testing.T) {
	rows := sdktest.Table("name:text, sum:decimal, on:date", `"Öz 1.5", -1.50, "2026-03-01"`)
	for settings, want := range map[string]string{
		`"delimiter": ";", "decimalMark": ",", "bom": true, "lineEnd": "crlf"`: "\uFEFFname;sum;on\r\nÖz 1.5;-1,50;2026-03-01\r\n",
		`"header": false, "decimalMark": ",", "dateFormat": "%b %d, %Y"`:       "Öz 1.5,\"-1,50\",\"Mar 01, 2026\"\n",
		`"header": false, "encoding": "cp850"`:                                 "\x99z 1.5,-1.50,2026-03-01\n",
		`"header": false, "encoding": "utf-8-sig"`:                             "\uFEFFÖz 1.5,-1.50,2026-03-01\n",
	} {
		files, _, err := write(t, `"path": "t.csv", `+settings, rows)
		if err != nil || files["t.csv"] != want {
			t.Errorf("%s gave %q, %v, want %q", settings, files, err, want)
		}
	}
}

func TestUTF16HasOneByteOrderMark(t *testing.T) {
	files, _, err := write(t, `"path": "t.csv", "encoding": "utf-16"`, sdktest.Table("a:int", "1", "2"))
	if want := "\xff\xfea\x00\n\x001\x00\n\x002\x00\n\x00"; err != nil || files["t.csv"] != want {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestDateFormatKeepsTheTimeOfDay(t *testing.T) {
	rows := sdktest.Table("a:datetime, b:timestamp", `"2026-03-01 10:00:00.5", "2026-03-01T10:00:00Z"`)
	files, _, err := write(t, `"path": "t.csv", "dateFormat": "%d.%m.%Y"`, rows)
	if want := "a,b\n01.03.2026 10:00:00.5,01.03.2026 10:00:00 +00:00\n"; err != nil || files["t.csv"] != want {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestACharacterThatTheEncodingLacksFails(t *testing.T) {
	files, _, err := write(t, `"path": "t.csv", "encoding": "cp1252"`, sdktest.Table("a:text", `"ä"`, `"Ł"`))
	if len(files) > 0 || !strings.Contains(fmt.Sprint(err), "line 3 has the character U+0141") {
		t.Errorf("got %q, %v", files, err)
	}
}

func TestMistakenSettings(t *testing.T) {
	for settings, want := range map[string]string{
		`"path": "t.csv", "encoding": "latin1", "bom": true`: "only UTF-8 and UTF-16",
		`"path": "t.csv", "decimalMark": ";"`:                "decimalMark must be",
		`"path": "t.csv", "dateFormat": "DD.MM.YYYY"`:        "no directive",
		`"path": "t.json", "lineEnd": "crlf"`:                "does not apply",
		`"path": "{k}.csv"`:                                  "partitionBy does not name that column",
		`"path": "t.csv", "partitionBy": ["k"]`:              "the path has no {k}",
		`"path": "{k}.csv", "partitionBy": ["k", "K"]`:       "twice",
		`"path": "s3://{k}/t.csv", "partitionBy": ["k"]`:     "cannot choose the server",
	} {
		problems, err := sdktest.Check(Type(), sdktest.Case{Settings: "{" + settings + "}", Rows: sdktest.Table("k:int")})
		if err != nil || len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%s gave %v, %v", settings, problems, err)
		}
	}
}
