package message

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/weft/weft/sdk"
)

const codeSMTP = "smtp"

type email struct {
	Server   string   `required:"true" help:"The SMTP server's host and port, such as smtp.example.com:587."`
	Security string   `enum:"starttls,tls,none" help:"By default tls on port 465, and starttls on any other."`
	Username string   `help:"To log in with."`
	Password string   `help:"Its password."`
	From     string   `required:"true" help:"The sender's address."`
	To       []string `help:"The recipients."`
	ToColumn string   `help:"With per = \"row\" or \"group\": the column that has one further recipient."`
	Cc       []string `help:"Those who get a copy."`
	Bcc      []string `help:"Those who get one unseen."`
	ReplyTo  string   `help:"Where answers go."`

	AccessToken  string   `help:"Log in by XOAUTH2 with this token, in place of a password."`
	TokenURL     string   `name:"tokenUrl" help:"Log in by XOAUTH2 with a token from here, for OAuth2 client credentials."`
	ClientID     string   `name:"clientId" help:"The client's id."`
	ClientSecret string   `help:"The client's secret."`
	Scopes       []string `help:"The scopes to ask for."`
}

func (e *email) check(perRow bool) (problems []sdk.Problem) {
	reject := func(message string) {
		problems = append(problems, sdk.Problem{Place: sdk.At("email"), Message: message})
	}
	if _, err := e.client(time.Second, ""); err != nil {
		reject(err.Error())
	}
	if err := e.checkLogin(); err != nil {
		reject(err.Error())
	}
	if _, err := e.envelope(); err != nil {
		reject(err.Error())
	}
	if e.ToColumn != "" && !perRow {
		reject(`toColumn needs per = "row" or "group"`)
	} else if len(e.To)+len(e.Cc)+len(e.Bcc) == 0 && e.ToColumn == "" {
		reject("an email needs a recipient")
	}
	return problems
}

func (e *email) target() string { return cmp.Or(strings.Join(e.To, ", "), e.Server) }

func (e *email) client(timeout time.Duration, credential string) (*mail.Client, error) {
	host, portText, err := net.SplitHostPort(e.Server)
	port, notNumber := strconv.Atoi(portText)
	if err != nil || notNumber != nil {
		return nil, errors.New(`server must be a host and port, such as "smtp.example.com:587"`)
	}
	options := append(e.loginOptions(credential), mail.WithPort(port), mail.WithTimeout(cmp.Or(timeout, time.Hour)))
	switch {
	case e.Security == "none":
		options = append(options, mail.WithTLSPolicy(mail.NoTLS))
	case e.Security == "tls" || (e.Security == "" && port == 465):
		options = append(options, mail.WithSSL())
	}
	return mail.NewClient(host, options...)
}

func (e *email) envelope() (*mail.Msg, error) {
	m := mail.NewMsg(mail.WithNoDefaultUserAgent())
	err := errors.Join(m.From(e.From), m.To(e.To...), m.Cc(e.Cc...), m.Bcc(e.Bcc...))
	if e.ReplyTo != "" {
		err = errors.Join(err, m.ReplyTo(e.ReplyTo))
	}
	return m, err
}

type mailer struct {
	client   *mail.Client
	messages []*mail.Msg
}

// open connects before the permit, so that a server which is down leaves the node free to be tried again.
func (e *email) open(ctx context.Context, letters []letter, timeout time.Duration) (_ channel, err error) {
	out := &mailer{}
	for i, l := range letters {
		m, err := e.compose(l)
		if err != nil {
			return nil, sdk.Failf("badInput", "message %d: %v", i+1, err)
		}
		out.messages = append(out.messages, m)
	}
	if out.client, err = e.connect(ctx, timeout); err != nil {
		return nil, sdk.Failf(codeSMTP, "nothing was sent through %s: %v", e.Server, err)
	}
	return out, nil
}

func (e *email) connect(ctx context.Context, timeout time.Duration) (*mail.Client, error) {
	credential, err := e.credential(ctx)
	if err != nil {
		return nil, err
	}
	client, err := e.client(timeout, credential)
	if err != nil {
		return nil, err
	}
	err = client.DialWithContext(ctx)
	if err != nil && e.usesToken() {
		// The run hides the secrets that it knows, but not a token that was made from them.
		return nil, errors.New(strings.ReplaceAll(err.Error(), credential, "[secret]"))
	}
	return client, err
}

func (e *email) compose(l letter) (*mail.Msg, error) {
	m, err := e.envelope()
	if err != nil {
		return nil, err
	}
	if e.ToColumn != "" && m.AddTo(l.to) != nil {
		return nil, fmt.Errorf("%q in column %q is not one address", l.to, e.ToColumn)
	}
	m.Subject(strings.Join(strings.Fields(l.subject), " "))
	switch {
	case l.html == "":
		m.SetBodyString(mail.TypeTextPlain, l.text)
	case l.text == "":
		m.SetBodyString(mail.TypeTextHTML, l.html)
	default:
		m.SetBodyString(mail.TypeTextPlain, l.text)
		m.AddAlternativeString(mail.TypeTextHTML, l.html)
	}
	for _, f := range l.files {
		m.AttachReadSeeker(f.name, bytes.NewReader(f.content), mail.WithFileContentType(mail.ContentType(f.mediaType)))
	}
	return m, nil
}

func (m *mailer) send(ctx context.Context, i int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// An error after the server has taken the message, as when it hangs up, is none of the message's.
	if err := m.client.Send(m.messages[i]); err != nil && !m.messages[i].IsDelivered() {
		return sdk.Failf(codeSMTP, "%v", err)
	}
	return nil
}

func (m *mailer) close() { _ = m.client.Close() }
