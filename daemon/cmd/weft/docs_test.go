package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var (
	fence       = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	fileOption  = regexp.MustCompile(`\bfile=(\S+)`)
	exitComment = regexp.MustCompile(`# exits (\d+)$`)
)

// TestDocs runs each page from top to bottom, in a folder that has only a copy of examples/.
//
// A fenced block marked file=NAME is written to that file. In a console block, "$ cat FILE" must show the file
// exactly. Any other command must exit with 0, or as a comment "# exits N" says, and the lines shown must occur in its
// output in order, where … stands for any text.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	for _, page := range append(pages, repository+"/README.md") {
		t.Run(strings.TrimSuffix(filepath.Base(page), ".md"), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(repository+"/examples")); err != nil {
				t.Fatal(err)
			}
			for _, block := range fence.FindAllStringSubmatch(read(t, page), -1) {
				if name := fileOption.FindStringSubmatch(block[1]); name != nil {
					write(t, filepath.Join(folder, name[1]), block[2])
				} else if block[1] == "console" {
					for _, step := range strings.Split("\n"+strings.TrimSuffix(block[2], "\n"), "\n$ ")[1:] {
						command, shown, _ := strings.Cut(step, "\n")
						follow(t, folder, command, shown)
					}
				}
			}
		})
	}
}

func follow(t *testing.T, folder, command, shown string) {
	if file, ok := strings.CutPrefix(command, "cat "); ok {
		if got := read(t, filepath.Join(folder, file)); strings.TrimRight(got, "\n") != strings.TrimRight(shown, "\n") {
			t.Fatalf("%s holds\n%s\nbut the page shows\n%s", file, got, shown)
		}
		return
	}
	shell := exec.Command("sh", "-c", strings.Replace(command, "go run ./daemon/cmd/weft", "weft", 1))
	shell.Dir = folder
	output, err := shell.CombinedOutput()
	want := 0
	if status := exitComment.FindStringSubmatch(command); status != nil {
		want, _ = strconv.Atoi(status[1])
	}
	if exitStatus(err) != want {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	rest := string(output)
	for _, piece := range strings.FieldsFunc(shown, func(r rune) bool { return r == '\n' || r == '…' }) {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(piece)); !found {
			t.Fatalf("%s does not go on to print %q:\n%s", command, piece, output)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
