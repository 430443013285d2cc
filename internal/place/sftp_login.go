package place

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/weft/weft/sdk"
)

type sftpSettings struct {
	User       string `help:"The user, unless the path has one."`
	Password   string `help:"The user's password."`
	PrivateKey string `help:"The text of the user's private key."`
	KeyFile    string `help:"A file that holds it, from the workflow's folder."`
	Passphrase string `help:"What the private key is locked with."`
	HostKey    string `help:"The server's public key, as in \"ssh-ed25519 AAAA…\", or its fingerprint, as in \"SHA256:…\"."`
	KnownHosts string `help:"A file of known servers, in place of hostKey. By default ~/.ssh/known_hosts."`
}

// sftpPath takes the path as it is written, so that ? and % mean what they do in a glob.
var sftpPath = regexp.MustCompile(`^sftp://(?:([^/]*)@)?(\[[^/\]]+\]|[^/:@]+)(?::(\d+))?(/.*[^/])$`)

const fingerprintPrefix = "SHA256:"

func (s *sftpSettings) check(path string) *sdk.Problem {
	parts := sftpPath.FindStringSubmatch(path)
	switch {
	case parts == nil:
		return &sdk.Problem{Place: sdk.At("path"), Message: "this names no server and file", Hint: `give one such as "sftp://user@files.example.com/in/sales.csv"`}
	case strings.Contains(parts[1], ":"):
		return &sdk.Problem{Place: sdk.At("path"), Message: "a path is shown in logs, so it cannot hold a password", Hint: `write sftp.password = "${secrets.NAME}"`}
	case s == nil || s.Password+s.PrivateKey+s.KeyFile == "":
		return &sdk.Problem{Place: sdk.At("path"), Message: "an sftp:// path needs a password, a privateKey or a keyFile in the setting sftp",
			Hint: `such as sftp = { privateKey = "${secrets.SFTP_KEY}", hostKey = "ssh-ed25519 AAAA…" }`}
	case parts[1]+s.User == "":
		return &sdk.Problem{Place: sdk.At("path"), Message: "the path names no user", Hint: "write sftp://USER@HOST/…, or set sftp.user"}
	case (s.PrivateKey != "" && s.KeyFile != "") || (s.HostKey != "" && s.KnownHosts != ""):
		return &sdk.Problem{Place: sdk.At("sftp"), Message: "give only one of privateKey and keyFile, and one of hostKey and knownHosts"}
	}
	return nil
}

// silenceLimit is how long a server may be silent while an answer is awaited.
const silenceLimit = time.Minute

func (s *sftpSettings) dial(ctx context.Context, dir, path string) (*ssh.Client, error) {
	parts := sftpPath.FindStringSubmatch(path)
	address := parts[2] + ":" + cmp.Or(parts[3], "22")
	config := &ssh.ClientConfig{User: cmp.Or(parts[1], s.User)}
	var err error
	if config.Auth, err = s.logins(dir); err != nil {
		return nil, &sdk.Failure{Place: sdk.At("sftp"), Code: "connection", Message: "cannot use the private key: " + err.Error()}
	}
	isKnown, err := s.knownKeys(dir)
	if err != nil {
		return nil, &sdk.Failure{Place: sdk.At("sftp"), Code: codeHostKey, Message: err.Error()}
	}
	// A server has a key of each kind, and shows one. Only one of them need be known.
	var unknown []ssh.PublicKey
	config.HostKeyAlgorithms = append([]string{ssh.KeyAlgoED25519}, append(ssh.SupportedAlgorithms().HostKeys, ssh.KeyAlgoRSA)...)
	for {
		var refused ssh.PublicKey
		config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
			err := isKnown(host, remote, key)
			if err != nil {
				refused = key
			}
			return err
		}
		client, err := handshake(ctx, address, config)
		if _, noneLeft := errors.AsType[*ssh.AlgorithmNegotiationError](err); refused == nil && (!noneLeft || unknown == nil) {
			if err != nil {
				return nil, cmp.Or(ctx.Err(), pathFailure("connection", "cannot log in to %s as %s: %v", address, config.User, err))
			}
			return client, nil
		}
		before := len(config.HostKeyAlgorithms)
		if refused != nil {
			unknown = append(unknown, refused)
			config.HostKeyAlgorithms = slices.DeleteFunc(config.HostKeyAlgorithms, func(name string) bool {
				return name == refused.Type() || (refused.Type() == ssh.KeyAlgoRSA && strings.HasPrefix(name, "rsa-"))
			})
		}
		if left := len(config.HostKeyAlgorithms); left == before || left == 0 {
			return nil, &sdk.Failure{Place: sdk.At("sftp"), Code: codeHostKey, Message: fmt.Sprintf(
				"the host key of %s is not a known one, so this may be another server. Its fingerprint is %s; once its owner has confirmed that, set it as sftp.hostKey",
				address, ssh.FingerprintSHA256(unknown[0]))}
		}
	}
}

const codeHostKey = "hostKey"

func handshake(ctx context.Context, address string, config *ssh.ClientConfig) (*ssh.Client, error) {
	conn, err := (&net.Dialer{Timeout: silenceLimit}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	session, channels, requests, err := ssh.NewClientConn(timedConn{conn}, address, config)
	if err != nil {
		return nil, err
	}
	client := ssh.NewClient(session, channels, requests)
	go func() {
		// The answers keep an idle connection from counting as silent.
		for err := error(nil); err == nil; time.Sleep(silenceLimit / 3) {
			_, _, err = client.SendRequest("keepalive@openssh.com", true, nil)
		}
	}()
	return client, nil
}

// timedConn ends a connection whose server has gone silent.
type timedConn struct{ net.Conn }

func (c timedConn) Read(buffer []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	return c.Conn.Read(buffer)
}

func (s *sftpSettings) logins(dir string) (methods []ssh.AuthMethod, err error) {
	key := []byte(s.PrivateKey)
	if s.KeyFile != "" {
		if key, err = os.ReadFile(sdk.Info{Dir: dir}.Path(s.KeyFile)); err != nil {
			return nil, err
		}
	}
	if len(key) > 0 {
		signer, err := ssh.ParsePrivateKey(key)
		if s.Passphrase != "" {
			signer, err = ssh.ParsePrivateKeyWithPassphrase(key, []byte(s.Passphrase))
		}
		if err != nil {
			return nil, err
		}
		methods = append(methods, ssh.PublicKeys(signer))
	}
	if s.Password != "" {
		// Many servers take a password only as the answer to a question.
		methods = append(methods, ssh.Password(s.Password), ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{s.Password}, len(questions)), nil
		}))
	}
	return methods, nil
}

func (s *sftpSettings) knownKeys(dir string) (ssh.HostKeyCallback, error) {
	fingerprint := strings.TrimSpace(s.HostKey)
	if s.KnownHosts != "" {
		return knownhosts.New(sdk.Info{Dir: dir}.Path(s.KnownHosts))
	} else if home, err := os.UserHomeDir(); s.HostKey == "" && err == nil {
		if known, err := knownhosts.New(filepath.Join(home, ".ssh", "known_hosts")); !errors.Is(err, os.ErrNotExist) {
			return known, err
		}
	}
	if fingerprint != "" && !strings.HasPrefix(fingerprint, fingerprintPrefix) {
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(fingerprint))
		if err != nil {
			return nil, errors.New(`hostKey must be a public key, as in "ssh-ed25519 AAAA…", or a fingerprint, as in "SHA256:…"`)
		}
		fingerprint = ssh.FingerprintSHA256(key)
	}
	return func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if ssh.FingerprintSHA256(key) != fingerprint {
			return errors.New("unknown host key")
		}
		return nil
	}, nil
}
