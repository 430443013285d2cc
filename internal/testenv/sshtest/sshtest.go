// Package sshtest starts a real OpenSSH server for tests, on loopback and for the user who runs them.
package sshtest

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/weft/weft/internal/testenv/loopback"
)

// Server serves this machine's files.
type Server struct {
	Origin     string // sftp://user@host:port
	Address    string
	Home       string // where /~/ leads
	PrivateKey string
	// HostKeys are an Ed25519 one, which a client is shown first, and an ECDSA one.
	HostKeys [2]ssh.PublicKey
	Process  *os.Process
}

const program = "/usr/sbin/sshd"

var errMissing = errors.New("there is no OpenSSH server here: install Debian's package openssh-server")

// Require skips the test where there is no server, unless WEFT_TEST_NO_SKIP is set.
func Require(t testing.TB) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		t.Skip(errMissing)
	}
}

// ForTest starts a server that ends with the test.
func ForTest(t testing.TB) *Server {
	t.Helper()
	Require(t)
	s, err := New(t.TempDir(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// New starts a server that keeps its keys and its log in folder.
func New(folder, home string) (*Server, error) {
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	ports, err := loopback.Ports(1)
	if err != nil {
		return nil, err
	}
	s := &Server{Address: "127.0.0.1:" + ports[0], Home: home}
	s.Origin = "sftp://" + me.Username + "@" + s.Address
	if err := s.configure(folder); err != nil {
		return nil, err
	}
	_ = os.MkdirAll("/run/sshd", 0o755) // only a server that root starts needs it
	log := filepath.Join(folder, "log")
	server := exec.Command(program, "-D", "-E", log, "-f", filepath.Join(folder, "config"))
	if err := server.Start(); err != nil {
		return nil, errors.Join(errMissing, err)
	}
	s.Process = server.Process
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if said, _ := os.ReadFile(log); strings.Contains(string(said), "Server listening") {
			return s, nil
		}
	}
	s.Stop()
	said, _ := os.ReadFile(log)
	return nil, fmt.Errorf("sshd did not start:\n%s", said)
}

func (s *Server) configure(folder string) error {
	var login ssh.PublicKey
	var first, second string
	s.PrivateKey, login = NewKey()
	first, s.HostKeys[0] = NewKey()
	second, s.HostKeys[1] = encode(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))
	config := fmt.Sprintf("ListenAddress %s\nHostKey %[2]s/first\nHostKey %[2]s/second\nAuthorizedKeysFile %[2]s/logins\n"+
		"Subsystem sftp internal-sftp -d %s\nPidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n", s.Address, folder, s.Home)
	for name, text := range map[string]string{"first": first, "second": second, "logins": string(ssh.MarshalAuthorizedKey(login)), "config": config} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends the server.
func (s *Server) Stop() {
	_ = s.Process.Kill() // it may have ended
	_, _ = s.Process.Wait()
}

// NewKey returns the text of a private key, and its public half.
func NewKey() (string, ssh.PublicKey) {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // it never fails
	return encode(ed25519.NewKeyFromSeed(seed))
}

func encode(key any) (string, ssh.PublicKey) {
	return string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, "")))), must(ssh.NewSignerFromKey(key)).PublicKey()
}

// must is for what fails only on a kind of key that the libraries do not know.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
