package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/weft/weft/internal/testenv/sshtest"
)

func TestAFileWithTheSameRowsStartsNoRun(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("inbox", `triggers.file = { path = "inbox/*.csv", param = "file", settle = "0s" }
params.file = "sample.csv"
nodes.read = { type = "load-file", path = "${params.file}" }
nodes.save = { type = "write-file", from = "read", path = "latest.csv" }`)
	file := d.path("examples/inbox/a.csv")
	write(t, file, "n\n1\n")
	d.start()
	d.awaitFile("latest.csv", "n\n1\n")
	passedOver := func(times int) {
		d.await("the file to be passed over", func() bool { return strings.Count(d.log(), "has the rows that it had") == times })
	}
	if err := os.Chtimes(file, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	passedOver(1)
	write(t, file, "\uFEFFn\r\n1\r\n")
	passedOver(2)
	for _, rows := range []string{"n\n2\n", "n\n1\n"} {
		write(t, file, rows)
		d.awaitFile("latest.csv", rows)
	}
	if runs := d.runs("inbox"); len(runs) != 3 {
		t.Error(runs)
	}
}

func TestAFileOnAServerStartsARunAndIsThenArchived(t *testing.T) {
	t.Parallel()
	server, d := sshtest.ForTest(t), newDaemon(t)
	write(t, d.path("secrets/KEY"), server.PrivateKey)
	d.workflow("inbox", fmt.Sprintf(`triggers.file = { path = "%s/~/in/*.csv", param = "file", settle = "0s", every = "1s", sftp = %[2]s }
params.file = "sample.csv"
nodes.read = { type = "load-file", path = "${params.file}", afterSuccess.moveTo = "done/", sftp = %[2]s }
nodes.save = { type = "write-file", from = "read", path = "latest.csv" }`,
		server.Origin, fmt.Sprintf(`{ privateKey = "${secrets.KEY}", hostKey = %q }`, ssh.FingerprintSHA256(server.HostKeys[0]))))
	d.start("--secrets", "secrets")
	for day, rows := range []string{"n\n1\n", "n\n22\n"} {
		write(t, filepath.Join(server.Home, "in/a.csv"), rows)
		d.awaitFile("latest.csv", rows)
		d.await("the run's end", func() bool { return count(d.runs("inbox"), "succeeded") == day+1 })
		left, _ := filepath.Glob(filepath.Join(server.Home, "in/*.csv"))
		if done, _ := filepath.Glob(filepath.Join(server.Home, "in/done/a*.csv")); len(left) != 0 || len(done) != day+1 {
			t.Error(left, done)
		}
	}
}

func TestFilesAreArchivedOnlyOnceTheWholeRunHasSucceeded(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("w", `nodes.read = { type = "load-file", path = "inbox/**/*.csv", afterSuccess.moveTo = "done/" }
nodes.save = { type = "write-file", from = "read", path = "latest.csv" }
nodes.other = { type = "load-file", path = "other.csv" }`)
	write(t, d.path("examples/inbox/east/a.csv"), "n\n1\n")
	isAt := func(folder string) {
		t.Helper()
		if found, _ := filepath.Glob(d.path("examples/*/east/a.csv")); len(found) != 1 || !strings.Contains(found[0], folder+"/east") {
			t.Fatal(found)
		}
	}
	d.weft(1, "run", "examples/w.toml")
	isAt("inbox")
	write(t, d.path("examples/other.csv"), "n\n1\n")
	d.weft(0, "preview", "examples/w.toml", "read")
	d.weft(0, "why", "examples/w.toml", "save", "--row", "1", "--column", "n")
	isAt("inbox")
	d.weft(0, "run", "examples/w.toml")
	isAt("done")
}

func TestAFileWhoseRowsWereAppendedIsNotAppendedAgain(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	d.workflow("w", `nodes.read = { type = "load-file", path = "inbox/*.csv", afterSuccess.moveTo = "done/" }
nodes.save = { type = "sql-write", from = "read", url = "sqlite:t.db", table = "t", create = true }`)
	d.workflow("all", `nodes.t = { type = "sql-query", url = "sqlite:t.db", query = "SELECT n FROM t" }
nodes.save = { type = "write-file", from = "t", path = "all.csv" }`)
	write(t, d.path("examples/inbox/a.csv"), "n\n1\n")
	write(t, d.path("examples/done"), "a file in the folder's way")
	d.holds(d.weft(1, "run", "examples/w.toml"), "the rows are written, but inbox/a.csv could not be moved")
	if err := os.Remove(d.path("examples/done")); err != nil {
		t.Fatal(err)
	}
	write(t, d.path("examples/inbox/b.csv"), "n\n2\n")
	d.holds(d.weft(1, "run", "examples/w.toml"), "weft release")
	d.weft(0, "release", "examples/w.toml", "--skip")
	d.weft(0, "run", "examples/w.toml")
	d.weft(0, "run", "examples/all.toml")
	if done, _ := filepath.Glob(d.path("examples/done/*")); len(done) != 2 || read(t, d.path("examples/all.csv")) != "n\n1\n2\n" {
		t.Error(done, read(t, d.path("examples/all.csv")))
	}
}
