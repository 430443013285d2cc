// Package pgtest starts a real Postgres for tests and benchmarks, in a temporary folder and on a socket of its own.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weft/weft/internal/testenv/loopback"
)

var errNotInstalled = errors.New("there is no Postgres here: put initdb and postgres on PATH, or install Debian's package postgresql")

// Server is a Postgres with one empty database.
type Server struct {
	URL  string
	Port string // on 127.0.0.1, once it listens there

	programs, folder string
	process          *exec.Cmd
	options          []string
}

// Require skips the test where there is no Postgres, unless WEFT_TEST_NO_SKIP is set.
func Require(t testing.TB) {
	t.Helper()
	if _, err := findPrograms(); err != nil && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		t.Skip(err)
	}
}

// ForTest starts a server that ends with the test, if [Require] lets that go on.
func ForTest(t testing.TB) *Server {
	t.Helper()
	Require(t)
	server, err := New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Remove)
	return server
}

// New makes a server and starts it.
func New() (*Server, error) {
	programs, err := findPrograms()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "pg") // short, as a socket's path must be
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "postgres://weft@/postgres?host=" + url.QueryEscape(folder), programs: programs, folder: folder}
	if err = giveToServer(folder); err == nil {
		err = s.initialize()
	}
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

func findPrograms() (folder string, _ error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errNotInstalled
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.programs, program), append([]string{"-D", filepath.Join(s.folder, "data")}, args...)...)
	command.Dir, command.SysProcAttr = s.folder, asServer()
	return command
}

func (s *Server) initialize() error {
	output, err := s.command("initdb", "--username=weft", "--auth-local=trust", "--auth-host=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	return nil
}

// Start starts a stopped server, and waits until it answers.
func (s *Server) Start() error {
	log, err := os.OpenFile(filepath.Join(s.folder, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	process := s.command("postgres", append([]string{"-k", s.folder, "-c", "listen_addresses="}, s.options...)...)
	process.Stderr = log
	if err := process.Start(); err != nil {
		return err
	}
	s.process = process
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if conn, err := pgx.Connect(ctx, s.URL); err == nil {
			return conn.Close(ctx)
		}
	}
	said, _ := os.ReadFile(log.Name())
	return fmt.Errorf("postgres did not start:\n%s", said)
}

// Listen starts the server again, to take passwords on a port too, with or without TLS. Its URL changes.
func (s *Server) Listen(t testing.TB) {
	t.Helper()
	s.Crash()
	certificate := filepath.Join(s.folder, "server.pem")
	s.Port = loopback.FreePorts(t, 1)[0]
	s.URL += "&port=" + s.Port // which is also in the socket's name
	s.options = []string{"-h", "127.0.0.1", "-p", s.Port, "-l", "-c", "ssl_cert_file=" + certificate, "-c", "ssl_key_file=" + certificate}
	if err := errors.Join(os.WriteFile(certificate, loopback.PEM(t), 0o600), giveToServer(certificate)); err != nil {
		t.Fatal(err)
	}
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
}

// Crash ends the server without a checkpoint, so that its next start has to recover.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait() // any end will do
		s.process = nil
	}
}

// Remove ends the server and deletes its data.
func (s *Server) Remove() {
	s.Crash()
	_ = os.RemoveAll(s.folder)
}
