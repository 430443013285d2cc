package message

import (
	"context"
	"errors"
	"net"
	"slices"

	"github.com/wneessen/go-mail"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/weft/weft/internal/web"
)

// passwordMechanisms are in order of preference. A server that offers NTLM or CRAM-MD5 often cannot check them for
// an ordinary account, so the library turns to those only if it offers none of these.
var passwordMechanisms = []mail.SMTPAuthType{
	mail.SMTPAuthSCRAMSHA256PLUS, mail.SMTPAuthSCRAMSHA256, mail.SMTPAuthSCRAMSHA1PLUS, mail.SMTPAuthSCRAMSHA1, mail.SMTPAuthPlain, mail.SMTPAuthLogin,
}

func (e *email) usesToken() bool { return e.AccessToken != "" || e.TokenURL != "" }

func (e *email) checkLogin() error {
	_, notURL := web.ParseURL(e.TokenURL)
	switch {
	case (e.usesToken() && e.Password != "") || (e.AccessToken != "" && e.TokenURL != ""):
		return errors.New("give only one of password, accessToken and tokenUrl")
	case e.usesToken() && e.Username == "":
		return errors.New("a token needs a username, which is the mailbox's address")
	case e.usesToken() && e.isExposed():
		return errors.New(`a token is not sent to another machine without TLS; remove security = "none"`)
	case (e.TokenURL != "" || e.ClientID != "" || e.ClientSecret != "" || e.Scopes != nil) && (notURL != nil || e.ClientID == ""):
		return errors.New("client credentials need a tokenUrl that is a URL, and a clientId")
	}
	return nil
}

// isExposed means that the connection leaves this machine in the clear.
func (e *email) isExposed() bool {
	host, _, _ := net.SplitHostPort(e.Server)
	return e.Security == "none" && !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, host)
}

// credential returns the password or the token.
func (e *email) credential(ctx context.Context) (string, error) {
	if err := e.checkLogin(); err != nil || e.TokenURL == "" {
		return e.Password + e.AccessToken, err
	}
	login := web.Login{Config: clientcredentials.Config{TokenURL: e.TokenURL, ClientID: e.ClientID, ClientSecret: e.ClientSecret, Scopes: e.Scopes}}
	token, err := login.Token(ctx)
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

func (e *email) loginOptions(credential string) []mail.Option {
	mechanism := mail.WithOpportunisticSMTPAuth(passwordMechanisms...)
	switch {
	case e.Username == "":
		return nil
	case e.usesToken():
		mechanism = mail.WithSMTPAuth(mail.SMTPAuthXOAUTH2)
	case e.isExposed():
		mechanism = mail.WithSMTPAuth(mail.SMTPAuthPlain) // which the library then refuses to send
	case e.Security == "none":
		mechanism = mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin)
	}
	return []mail.Option{mechanism, mail.WithUsername(e.Username), mail.WithPassword(credential)}
}
