package standin

import (
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/weft/weft/internal/testenv/loopback"
)

// Mail is a message that has arrived.
type Mail struct {
	To     []string // of the envelope
	Header mail.Header
	Parts  map[string]string // by file name, or else by media type
}

// SMTP is a mail server. It refuses recipients named nobody, and any password or token but "hush".
type SMTP struct {
	Address string

	mu         sync.Mutex
	mails      []Mail
	mechanisms []string
}

// NewSMTP starts one on loopback, without TLS.
func NewSMTP(t testing.TB) *SMTP { return NewSecureSMTP(t, "none") }

// NewSecureSMTP takes the value of an email's setting security. With TLS, it takes no password before that has begun.
// It offers the given mechanisms to log in by, or else PLAIN.
func NewSecureSMTP(t testing.TB, security string, mechanisms ...string) *SMTP {
	if mechanisms == nil {
		mechanisms = []string{sasl.Plain}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &SMTP{Address: listener.Addr().String(), mechanisms: mechanisms}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{server: s}, nil }))
	switch security {
	case "tls":
		listener = tls.NewListener(listener, loopback.TLS(t))
	case "starttls":
		server.TLSConfig = loopback.TLS(t)
	default:
		server.AllowInsecureAuth = true
	}
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return s
}

// Mails returns those that have arrived.
func (s *SMTP) Mails() []Mail {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.mails
}

type session struct {
	server *SMTP
	to     []string
}

func (s *session) Reset()                             { s.to = nil }
func (*session) Logout() error                        { return nil }
func (*session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody@") {
		return &smtp.SMTPError{Code: 550, Message: "no such user"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *session) Data(data io.Reader) error {
	message, err := mail.ReadMessage(data)
	if err != nil {
		return err
	}
	arrived := Mail{To: s.to, Header: message.Header, Parts: map[string]string{}}
	if err := arrived.addParts(textproto.MIMEHeader(message.Header), message.Body); err != nil {
		return err
	}
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.mails = append(s.server.mails, arrived)
	return nil
}

func (m Mail) addParts(header textproto.MIMEHeader, body io.Reader) error {
	name, params, err := mime.ParseMediaType(header.Get("Content-Type"))
	if err != nil {
		return err
	}
	for parts := multipart.NewReader(body, params["boundary"]); params["boundary"] != ""; {
		part, err := parts.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := m.addParts(part.Header, part); err != nil {
			return err
		}
	}
	if header.Get("Content-Transfer-Encoding") == "base64" {
		body = base64.NewDecoder(base64.StdEncoding, body)
	} else {
		body = quotedprintable.NewReader(body)
	}
	content, err := io.ReadAll(body)
	if params["name"] != "" {
		name = params["name"]
	} else {
		content = bytes.TrimSpace(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	}
	m.Parts[name] = string(content)
	return err
}
