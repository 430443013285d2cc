package writefile

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/weft/weft/internal/testenv/sshtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func TestSFTP(t *testing.T) {
	server := sshtest.ForTest(t)
	t.Setenv("HOME", t.TempDir())
	login := fmt.Sprintf(`"privateKey": %q`, server.PrivateKey)
	known := fmt.Sprintf(`%s, "hostKey": %q`, login, ssh.MarshalAuthorizedKey(server.HostKeys[0]))
	settings := func(path, sftp, more string) string {
		return fmt.Sprintf(`{"path": %q, "sftp": {%s}%s}`, server.Origin+path, sftp, more)
	}
	put := func(path, more string, rows *table.Batch, refusal error) {
		t.Helper()
		if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings(path, known, more), Rows: rows, Refuse: refusal}); !errors.Is(err, refusal) {
			t.Fatalf("%s: %v", path, err)
		}
	}
	expect := func(path, sftp, more, want string) {
		t.Helper()
		if got := loaded(t, sdk.Info{}, settings(path, sftp, more)); !strings.Contains(got, want) {
			t.Errorf("%s gave %.300s, want %s", path, got, want)
		}
	}
	one, two := sdktest.Table("v:int", "1"), sdktest.Table("v:int", "2")

	names := []string{"odd é+%20 [1].csv", "t.csv", "t.jsonl.gz", "t.parquet", "t.xlsx"}
	for _, name := range names {
		put("/~/out/"+name, "", two, nil)
		put("/~/out/"+name, "", one, nil)
		put("/~/out/"+name, "", two, errors.New("a wire failed"))
		expect(server.Home+"/out/"+name, known, "", "v:int | 1")
	}
	if left, _ := os.ReadDir(filepath.Join(server.Home, "out")); len(left) != len(names) {
		t.Error(left)
	}
	put("/~/in/year={y}/part.csv", `, "partitionBy": ["y"]`, sdktest.Table("y:int, v:int", "2025, 1", "2026, 2"), nil)
	expect("/~/in/**/*.csv", known, `, "fileColumn": "f"`, `2025, 1, 2025, "year=2025/part.csv" | 2026, 2, 2026, "year=2026/part.csv"`)
	expect("/~/out/t.tsv", known, "", `did you mean "t.csv"?`)
	expect("/~/none/*.csv", known, "", "no file matches")

	hosts := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(hosts, []byte(knownhosts.Line([]string{server.Address}, server.HostKeys[1])), 0o600); err != nil {
		t.Fatal(err)
	}
	otherKey, other := sshtest.NewKey()
	unknown := "is not a known one, so this may be another server. Its fingerprint is " + ssh.FingerprintSHA256(server.HostKeys[0])
	for sftp, want := range map[string]string{
		fmt.Sprintf(`%s, "hostKey": %q`, login, ssh.FingerprintSHA256(server.HostKeys[1])): "v:int | 1",
		fmt.Sprintf(`%s, "knownHosts": %q`, login, hosts):                                  "v:int | 1",
		login: unknown,
		fmt.Sprintf(`%s, "hostKey": %q`, login, ssh.FingerprintSHA256(other)): unknown,
		fmt.Sprintf(`"privateKey": %q, "knownHosts": %q`, otherKey, hosts):    "cannot log in to",
	} {
		expect("/~/out/t.csv", sftp, "", want)
	}
}

// OpenSSH takes a password only for an account of the system, so this server is the library's.
func TestSFTPWithAPassword(t *testing.T) {
	text, public := sshtest.NewKey()
	key, _ := ssh.ParsePrivateKey([]byte(text))
	config := &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
		if string(password) != "hush" {
			return nil, errors.New("wrong")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(key)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	home := t.TempDir()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serveFiles(conn, config, home)
		}
	}()
	settings := func(password string) string {
		return fmt.Sprintf(`{"path": "sftp://me@%s/~/t.csv", "sftp": {"password": %q, "hostKey": %q}}`, listener.Addr(), password, ssh.FingerprintSHA256(public))
	}
	if _, err := sdktest.Run(t.Context(), Type(), sdktest.Case{Settings: settings("hush"), Rows: sdktest.Table("v:int", "1")}); err != nil {
		t.Fatal(err)
	}
	for password, want := range map[string]string{"hush": "v:int | 1", "loud": "cannot log in to"} {
		if got := loaded(t, sdk.Info{}, settings(password)); !strings.Contains(got, want) || strings.Contains(got, password) {
			t.Error(got)
		}
	}
}

func serveFiles(conn net.Conn, config *ssh.ServerConfig, home string) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for asked := range channels {
		channel, requests, _ := asked.Accept()
		_ = (<-requests).Reply(true, nil)
		files, _ := sftp.NewServer(channel, sftp.WithServerWorkingDirectory(home))
		_ = files.Serve()
	}
}
