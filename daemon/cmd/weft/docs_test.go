package main

import (
	"bufio"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	fence        = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	fileOption   = regexp.MustCompile(`\bfile=(\S+)`)
	exitComment  = regexp.MustCompile(`# exits (\d+)$`)
	toolCommands = regexp.MustCompile(`^(go (build|install|test|run \./bench)\b.*\n)+$`)
	localLink    = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// TestDocs runs each page from top to bottom, in a folder that has only a copy of examples/ and the example config.
//
// A fenced block marked file=NAME is written to that file. In a console block, "$ cat FILE" must show the file
// exactly. Any other command must exit with 0, or as a comment "# exits N" says, and the lines shown must occur in its
// output in order, where … stands for any text. A command that ends in & is a daemon, which gets a free port in
// place of 7420. An sh block may only build, test or measure weft, which takes too long to do from here.
// One that would change the machine is marked "sh untested", and deploy_test.go follows what it can of those.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	for _, page := range append(pages, repository+"/README.md") {
		t.Run(strings.TrimSuffix(filepath.Base(page), ".md"), func(t *testing.T) {
			t.Parallel()
			r := &reader{t: t, folder: t.TempDir(), address: defaultAddress}
			if err := os.CopyFS(filepath.Join(r.folder, "examples"), os.DirFS(repository+"/examples")); err != nil {
				t.Fatal(err)
			}
			write(t, filepath.Join(r.folder, "config.example.toml"), read(t, repository+"/config.example.toml"))
			for _, block := range fence.FindAllStringSubmatch(read(t, page), -1) {
				if name := fileOption.FindStringSubmatch(block[1]); name != nil {
					write(t, filepath.Join(r.folder, name[1]), block[2])
				} else if block[1] == "console" {
					for _, step := range strings.Split("\n"+strings.TrimSuffix(block[2], "\n"), "\n$ ")[1:] {
						command, shown, _ := strings.Cut(step, "\n")
						r.follow(command, shown)
					}
				} else if block[1] == "sh" && !toolCommands.MatchString(block[2]) {
					t.Errorf("no test runs this; make it a console block:\n%s", block[2])
				}
			}
		})
	}
}

func TestTheStatementsThatOtherToolsAreMatchedWithRun(t *testing.T) {
	r := &reader{t: t, folder: t.TempDir()}
	write(t, filepath.Join(r.folder, "t.csv"), "shop,item,qty\nA,mug,2\n")
	statements := regexp.MustCompile("(?m)\\| `(\\w+\\([^`]*)` \\|$").FindAllStringSubmatch(read(t, repository+"/docs/coming-from.md"), -1)
	if len(statements) < 10 {
		t.Fatalf("the page has only %d statements", len(statements))
	}
	for _, statement := range statements {
		r.follow("weft eval --table t=t.csv '"+statement[1]+"'", `{"shop":"A"`)
	}
}

const defaultAddress = "127.0.0.1:7420"

// reader follows one page.
type reader struct {
	t               *testing.T
	folder, address string
}

func (r *reader) follow(command, shown string) {
	if file, ok := strings.CutPrefix(command, "cat "); ok {
		if got := read(r.t, filepath.Join(r.folder, file)); strings.TrimRight(got, "\n") != strings.TrimRight(shown, "\n") {
			r.t.Fatalf("%s holds\n%s\nbut the page shows\n%s", file, got, shown)
		}
		return
	}
	if _, err := exec.LookPath("curl"); err != nil && strings.HasPrefix(command, "curl") && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		r.t.Skip("there is no curl here")
	}
	command = strings.NewReplacer("go run ./daemon/cmd/weft", "weft", defaultAddress, r.address).Replace(command)
	run := r.run
	if strings.HasSuffix(command, " &") {
		run = r.serve
	}
	output := run(command)
	rest := output
	for _, piece := range strings.FieldsFunc(shown, func(r rune) bool { return r == '\n' || r == '…' }) {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(piece)); !found {
			r.t.Fatalf("%s does not go on to print %q:\n%s", command, piece, output)
		}
	}
}

func (r *reader) run(command string) string {
	shell := exec.Command("sh", "-c", command)
	shell.Dir = r.folder
	output, err := shell.CombinedOutput()
	want := 0
	if status := exitComment.FindStringSubmatch(command); status != nil {
		want, _ = strconv.Atoi(status[1])
	}
	if exitStatus(err) != want {
		r.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// serve returns what the daemon has printed once it is up.
func (r *reader) serve(command string) (output string) {
	shell := exec.Command("sh", "-c", "exec env WEFT_LISTEN=127.0.0.1:0 "+strings.TrimSuffix(command, "&")+" 2>&1")
	shell.Dir = r.folder
	printed := must(shell.StdoutPipe())
	if err := shell.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _, _ = shell.Process.Signal(os.Interrupt), shell.Wait() })
	for lines := bufio.NewScanner(printed); !strings.Contains(output, "serving"); output += lines.Text() + "\n" {
		if !lines.Scan() {
			r.t.Fatalf("%s ended:\n%s", command, output)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, printed) }()
	r.address = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(output)
	return output
}

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	unfitForAnchor := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, repository+"/README.md") {
		if name := "docs/" + filepath.Base(page); name != "docs/README.md" && !strings.Contains(read(t, repository+"/README.md"), name) {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range localLink.FindAllStringSubmatch(fence.ReplaceAllString(read(t, page), ""), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page)))
			_, err := os.Stat(target)
			if err != nil || (link[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(read(t, target), -1), func(found []string) bool {
				return strings.ReplaceAll(unfitForAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == link[2]
			})) {
				t.Errorf("%s has a dead link: %s", filepath.Base(page), link[0])
			}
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
