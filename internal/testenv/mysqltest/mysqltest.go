// Package mysqltest starts a real MySQL or MariaDB for tests, in a temporary folder and on a socket and a port of its own.
package mysqltest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql" // the driver

	"github.com/weft/weft/internal/testenv/loopback"
)

// Flavor is one of the two servers.
type Flavor struct {
	server, installer string
	installing        []string
	serving           []string
	missing           string
}

// The flavors. MariaDB installs a mysqld too, so MySQL's is known by the version that it prints.
var (
	MySQL = Flavor{
		"mysqld", "mysqld", []string{"--initialize-insecure"}, []string{"--mysqlx=OFF", "--skip-log-bin", "--innodb-redo-log-capacity=32M", "--performance-schema-digests-size=0"},
		"there is no MySQL here: put its mysqld on PATH, as from conda-forge's package mysql-server",
	}
	MariaDB = Flavor{
		"mariadbd", "mariadb-install-db", []string{"--auth-root-authentication-method=normal", "--skip-test-db", "--innodb-log-file-size=16M"}, []string{"--innodb-log-file-size=16M"},
		"there is no MariaDB here: put mariadb-install-db and mariadbd on PATH, or install Debian's package mariadb-server",
	}
)

// find returns the path of one of the flavor's programs, or nothing.
func (f Flavor) find(program string) string {
	for _, folder := range append(filepath.SplitList(os.Getenv("PATH")), "/usr/sbin") {
		path, err := exec.LookPath(filepath.Join(folder, program))
		if err != nil {
			continue
		} else if program != "mysqld" {
			return path
		}
		if version, _ := exec.Command(path, "--version").Output(); !strings.Contains(string(version), "MariaDB") {
			return path
		}
	}
	return ""
}

// Server has one empty database.
type Server struct {
	URL  string // for weft
	DSN  string // for the driver "mysql"
	Port string // on 127.0.0.1, with or without TLS, for users other than root

	folder  string
	process *exec.Cmd
}

// ForTest starts a server that ends with the test. Where there is none it skips the test, unless
// WEFT_TEST_NO_SKIP is set.
func (f Flavor) ForTest(t testing.TB) *Server {
	t.Helper()
	if f.server, f.installer = f.find(f.server), f.find(f.installer); f.server == "" || f.installer == "" {
		if os.Getenv("WEFT_TEST_NO_SKIP") == "" {
			t.Skip(f.missing)
		}
		t.Fatal(f.missing)
	}
	s := &Server{Port: loopback.FreePorts(t, 1)[0]}
	t.Cleanup(s.remove)
	if err := s.start(f, loopback.PEM(t)); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	args = append([]string{"--no-defaults", "--datadir=" + filepath.Join(s.folder, "data"), "--tmpdir=" + s.folder}, args...)
	if os.Getuid() == 0 {
		args = append(args, "--user=root")
	}
	command := exec.Command(program, args...)
	// The server's own zone is one with summer time.
	command.Dir, command.Env, command.SysProcAttr = s.folder, append(os.Environ(), "TZ=EST5EDT,M3.2.0,M11.1.0"), endWithParent()
	return command
}

func (s *Server) start(f Flavor, certificate []byte) (err error) {
	if s.folder, err = os.MkdirTemp("", "my"); err != nil { // short, as a socket's path must be
		return err
	}
	if output, err := s.command(f.installer, f.installing...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", f.installer, err, output)
	}
	socket, log := filepath.Join(s.folder, "socket"), filepath.Join(s.folder, "log")
	s.URL, s.DSN = "mysql://root@/weft?socket="+url.QueryEscape(socket), "root@unix("+socket+")/weft"
	pem, first := filepath.Join(s.folder, "server.pem"), filepath.Join(s.folder, "first.sql")
	if err := errors.Join(os.WriteFile(pem, certificate, 0o600), os.WriteFile(first, []byte("DROP USER IF EXISTS root@'127.0.0.1';\n"), 0o600)); err != nil {
		return err
	}
	process := s.command(f.server, append([]string{
		"--socket=" + socket, "--log-error=" + log, "--innodb-flush-log-at-trx-commit=0",
		"--bind-address=127.0.0.1", "--port=" + s.Port, "--skip-name-resolve", "--init-file=" + first, "--ssl-cert=" + pem, "--ssl-key=" + pem, "--ssl-ca=" + pem,
	}, f.serving...)...)
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	db, err := sql.Open("mysql", "root@unix("+socket+")/")
	if err != nil {
		return err
	}
	defer db.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if _, err := db.ExecContext(ctx, "CREATE DATABASE weft CHARACTER SET utf8mb4"); err == nil {
			return nil
		}
	}
	said, _ := os.ReadFile(log)
	return fmt.Errorf("%s did not start:\n%s", f.server, said)
}

func (s *Server) remove() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // any end will do
	}
	_ = os.RemoveAll(s.folder)
}
