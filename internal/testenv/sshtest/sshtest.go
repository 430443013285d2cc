// Package sshtest starts a real OpenSSH server for tests, on loopback and for the user who runs them.
package sshtest

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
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
}

// ForTest starts a server that ends with the test. Where there is none it skips the test, unless WEFT_TEST_NO_SKIP is set.
func ForTest(t testing.TB) *Server {
	t.Helper()
	program, err := exec.LookPath("/usr/sbin/sshd")
	if missing := "there is no OpenSSH server here: install Debian's package openssh-server"; err != nil && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		t.Skip(missing)
	} else if err != nil {
		t.Fatal(missing)
	}
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	s := &Server{Address: "127.0.0.1:" + loopback.FreePorts(t, 1)[0], Home: t.TempDir()}
	s.Origin = "sftp://" + me.Username + "@" + s.Address
	curve, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	var login ssh.PublicKey
	files := map[string]string{}
	s.PrivateKey, login = NewKey(t)
	files["first"], s.HostKeys[0] = NewKey(t)
	files["second"], s.HostKeys[1] = encode(t, curve)
	files["logins"] = string(ssh.MarshalAuthorizedKey(login))
	files["config"] = fmt.Sprintf("ListenAddress %s\nHostKey %[2]s/first\nHostKey %[2]s/second\nAuthorizedKeysFile %[2]s/logins\n"+
		"Subsystem sftp internal-sftp -d %s\nPidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\n", s.Address, folder, s.Home)
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.MkdirAll("/run/sshd", 0o755) // only a server that root starts needs it
	log := filepath.Join(folder, "log")
	server := exec.CommandContext(t.Context(), program, "-D", "-E", log, "-f", filepath.Join(folder, "config"))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // it is killed
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if said, _ := os.ReadFile(log); strings.Contains(string(said), "Server listening") {
			return s
		}
	}
	said, _ := os.ReadFile(log)
	t.Fatalf("sshd did not start:\n%s", said)
	return nil
}

// NewKey returns the text of a private key, and its public half.
func NewKey(t testing.TB) (string, ssh.PublicKey) {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return encode(t, key)
}

func encode(t testing.TB, key any) (string, ssh.PublicKey) {
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		t.Fatal(err)
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(block)), signer.PublicKey()
}
