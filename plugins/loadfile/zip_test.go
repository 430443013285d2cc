package loadfile

import (
	"archive/zip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

// zipOf takes each member's name and then its content.
func zipOf(t testing.TB, members ...string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(members); i += 2 {
		member, err := archive.Create(members[i])
		if err == nil {
			_, err = io.WriteString(member, members[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// zipDeclaring returns an archive whose member holds "a\n1\n", whatever its header says.
func zipDeclaring(t *testing.T, header zip.FileHeader) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	header.Name, header.CompressedSize64 = "a.csv", 4
	member, err := archive.CreateRaw(&header)
	if err == nil {
		_, err = io.WriteString(member, "a\n1\n")
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestFilesInAZip(t *testing.T) {
	const one, two = "a\n1\n", "a\n2\n"
	dir := folder(t, map[string]string{
		"only.ZIP":         zipOf(t, "x/", "", "x/a.csv", one, "__MACOSX/x/._a.csv", "fork", ".DS_Store", "view"),
		"drop.zip":         zipOf(t, "README.txt", "hello", `in\b.csv`, two, "../in/a.csv", one, "K\x94ln.tsv", one),
		"days/1.zip":       zipOf(t, "a.csv", one),
		"days/2.zip":       zipOf(t, "none.txt", ""),
		"folder.zip/a.csv": one,
		"year=2026.zip":    zipOf(t, "month=3/a.csv", one),
	})
	for path, want := range map[string]string{
		"only.ZIP":          `a:int, f:text | 1, "a.csv"`,
		"drop.zip/**/*.csv": `a:int, f:text | 1, "in/a.csv" | 2, "in/b.csv"`,
		"drop.zip/in/*.csv": `a:int, f:text | 1, "a.csv" | 2, "b.csv"`,
		"drop.zip/Köln.tsv": `a:int, f:text | 1, "Köln.tsv"`,
		"days/*.zip/*.csv":  `a:int, f:text | 1, "1.zip/a.csv"`,
		"folder.zip/*.csv":  `a:int, f:text | 1, "a.csv"`,
		"year=*.zip":        `a:int, year:int, month:int, f:text | 1, 2026, 3, "year=2026.zip/month=3/a.csv"`,
		"drop.zip":          `fails: holds 4 files, such as "Köln.tsv" and "README.txt"; name one, or use a glob`,
		"drop.zip/**/*.CSV": "fails: letter case",
	} {
		saved{settings: `"fileColumn": "f"`, want: want}.checkIn(t, dir, path)
	}
	for _, path := range []string{"days/*.zip/a.csv", "days/*.zip/*.json"} {
		c := `{"path": "` + path + `"}`
		if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: c, Info: sdk.Info{Dir: dir}}); !place.IsNotFound(err) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

func TestZipsThatAreRefused(t *testing.T) {
	whole := zipOf(t, "a.csv", "a\n1\n")
	for content, want := range map[string]string{
		whole[:len(whole)-5]:                                             "damaged or cut short",
		zipOf(t, "a.csv", "", "./a.csv", ""):                             `holds "a.csv" twice`,
		zipOf(t, "inner.zip", whole):                                     "holds another archive",
		zipOf(t, "a.csv", "a,b\n1,2\n1,2,3\n"):                           "t.zip/a.csv, line 3",
		zipDeclaring(t, zip.FileHeader{UncompressedSize64: 4, CRC32: 1}): "checksum",
		zipDeclaring(t, zip.FileHeader{UncompressedSize64: 2}):           "damaged",
		zipDeclaring(t, zip.FileHeader{UncompressedSize64: 1 << 30}):     "zip bomb",
		zipDeclaring(t, zip.FileHeader{Flags: 1}):                        "password",
		zipDeclaring(t, zip.FileHeader{Method: 12}):                      "only Deflate",
	} {
		saved{text: content, want: "fails: " + want}.check(t, "t.zip")
	}
}

func TestArchivesShareTheAllowanceForSmallOnes(t *testing.T) {
	var u unzipping
	members := []*zip.File{{FileHeader: zip.FileHeader{UncompressedSize64: alwaysUnpacked}}}
	if first, second := u.admit("1.zip", 100, members), u.admit("2.zip", 100, members); first != nil || second == nil {
		t.Errorf("got %v and %v", first, second)
	}
}

func FuzzZip(f *testing.F) {
	f.Add(zipOf(f, "y=1/a.csv", "a\n1\n", `..\b.csv`, "a\n2\n"))
	f.Fuzz(func(t *testing.T, content string) {
		loadOrRefuse(t, "t.zip", content, `{"path": "t.zip/**/*.csv", "fileColumn": "f"}`)
	})
}
