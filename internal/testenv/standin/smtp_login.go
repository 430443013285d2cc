package standin

import (
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

func (s *session) AuthMechanisms() []string { return s.server.mechanisms }

// Auth fails any other mechanism, as a server does that offers NTLM to an account outside its domain.
func (*session) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case sasl.Plain:
		return sasl.NewPlainServer(func(_, _, password string) error { return checkPassword(password) }), nil
	case sasl.Login:
		return &loginExchange{}, nil
	case "XOAUTH2":
		return tokenExchange{}, nil
	}
	return nil, smtp.ErrAuthFailed
}

func checkPassword(password string) error {
	if password != "hush" {
		return smtp.ErrAuthFailed
	}
	return nil
}

type loginExchange struct{ hasUsername bool }

func (l *loginExchange) Next(response []byte) (challenge []byte, done bool, _ error) {
	switch {
	case response == nil:
		return []byte("Username:"), false, nil
	case !l.hasUsername:
		l.hasUsername = true
		return []byte("Password:"), false, nil
	}
	return nil, true, checkPassword(string(response))
}

// tokenExchange quotes a token that it refuses, so that a test can see whether the client hides it.
type tokenExchange struct{}

func (tokenExchange) Next(response []byte) (challenge []byte, done bool, _ error) {
	user, token, _ := strings.Cut(string(response), "\x01auth=Bearer ")
	if !strings.HasPrefix(user, "user=") || token != "hush\x01\x01" {
		return nil, true, &smtp.SMTPError{Code: 535, Message: "Authentication unsuccessful: " + strings.Trim(token, "\x01")}
	}
	return nil, true, nil
}
