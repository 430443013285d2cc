package service

import (
	"context"
	"crypto/subtle"
	"regexp"
	"time"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/store"
)

const (
	// linkLife is short because a link lands in terminals, journals and browsers' histories.
	linkLife    = 15 * time.Minute
	sessionLife = 7 * 24 * time.Hour
	// providerSessionLife bounds how long somebody who has left a group keeps its role.
	providerSessionLife = 12 * time.Hour
)

// The names of the token in the data folder, and of those who sign in by a link.
const fileTokenName, linkName = "token", "link"

var isTokenName = regexp.MustCompile(`^\w[\w.@+-]{0,99}$`).MatchString

// AddToken returns a new token, which cannot be shown again. The zero time is never.
func (s Service) AddToken(ctx context.Context, name string, grants access.Grants, expiresAt time.Time) (string, error) {
	if !isTokenName(name) || name == fileTokenName || name == linkName || name == Sender.Name {
		return "", store.Refuse(store.ErrInvalid, "%.60q cannot name a token; use letters, digits and .@+-_, other than token, link and webhook", name)
	}
	token, err := s.store.Issue(ctx, store.Credential{Kind: store.Token, Name: name, Grants: grants, ExpiresAt: expiresAt})
	return token, s.record(ctx, err, store.Activity{Action: "add-token", Detail: name + ", as " + grants.String()})
}

// Credentials returns the tokens and the open sessions.
func (s Service) Credentials(ctx context.Context) ([]store.Credential, error) {
	return s.store.Credentials(ctx)
}

// Revoke ends the token and the sessions that have a name, on every daemon at once.
func (s Service) Revoke(ctx context.Context, name string) error {
	return s.record(ctx, s.store.Revoke(ctx, name), store.Activity{Action: "revoke", Detail: name})
}

// NewLink returns the code of a link that signs in once.
func (s Service) NewLink(ctx context.Context, grants access.Grants) (string, error) {
	return s.store.Issue(ctx, store.Credential{Kind: store.Link, Name: linkName, Grants: grants, ExpiresAt: time.Now().Add(linkLife)})
}

// Door tells who a request is from, and opens and closes sessions.
type Door struct {
	service   Service
	fileToken string // its fingerprint
}

// Door takes the token in the daemon's data folder, which is an editor's.
func (s Service) Door(fileToken string) Door { return Door{s, store.Fingerprint(fileToken)} }

// OpenSession is what a browser is given.
type OpenSession struct {
	Actor
	Secret    string
	ExpiresAt time.Time
}

func (d Door) token(ctx context.Context, fingerprint string) (store.Credential, error) {
	if subtle.ConstantTimeCompare([]byte(fingerprint), []byte(d.fileToken)) == 1 {
		return store.Credential{Name: fileTokenName, Grants: access.All, Parent: fingerprint}, nil
	}
	token, err := known(d.service.store.Credential(ctx, store.Token, fingerprint))
	token.Parent = fingerprint
	return token, err
}

func known(c store.Credential, found bool, err error) (store.Credential, error) {
	if err == nil && !found {
		err = ErrUnknown
	}
	return c, err
}

// HolderOf returns who has a token.
func (d Door) HolderOf(ctx context.Context, token string) (Actor, error) {
	c, err := d.token(ctx, store.Fingerprint(token))
	return Actor{Name: c.Name, Grants: c.Grants}, err
}

// UserOf returns who has a session. That lasts only as long as the token that opened it.
func (d Door) UserOf(ctx context.Context, session string) (Actor, error) {
	c, err := known(d.service.store.Credential(ctx, store.Session, store.Fingerprint(session)))
	if err == nil && c.Parent != "" {
		_, err = d.token(ctx, c.Parent)
	}
	return Actor{Name: c.Name, Grants: c.Grants}, err
}

// SignInWithToken opens a session with a token's roles.
func (d Door) SignInWithToken(ctx context.Context, token string) (OpenSession, error) {
	c, err := d.token(ctx, store.Fingerprint(token))
	if err != nil {
		return OpenSession{}, err
	}
	return d.open(ctx, c, sessionLife, "with a token")
}

// SignInWithLink uses up a link.
func (d Door) SignInWithLink(ctx context.Context, code string) (OpenSession, error) {
	c, err := known(d.service.store.Redeem(ctx, store.Link, store.Fingerprint(code)))
	if err != nil {
		return OpenSession{}, err
	}
	return d.open(ctx, c, sessionLife, "with a link")
}

// SignInVouched opens a session for somebody whom the provider has vouched for, with the roles of their groups.
func (d Door) SignInVouched(ctx context.Context, name string, groups []string) (OpenSession, error) {
	c := store.Credential{Name: name}
	for _, group := range groups {
		c.Grants = append(c.Grants, d.service.config.OIDC.Roles[group]...)
	}
	if len(c.Grants) == 0 {
		_ = d.service.As(Actor{Name: name}).record(ctx, nil, store.Activity{Action: "sign-in-refused", Detail: "none of their groups has a role"})
		return OpenSession{}, ErrForbidden
	}
	return d.open(ctx, c, providerSessionLife, "with OpenID Connect")
}

func (d Door) open(ctx context.Context, c store.Credential, life time.Duration, how string) (_ OpenSession, err error) {
	c.Kind, c.ExpiresAt = store.Session, time.Now().Add(life)
	session := OpenSession{Actor: Actor{Name: c.Name, Grants: c.Grants}, ExpiresAt: c.ExpiresAt}
	session.Secret, err = d.service.store.Issue(ctx, c)
	return session, d.service.As(session.Actor).record(ctx, err, store.Activity{Action: "sign-in", Detail: how + ", as " + c.Grants.String()})
}

// SignOut ends a session, if it is open.
func (d Door) SignOut(ctx context.Context, session string) error {
	c, found, err := d.service.store.Redeem(ctx, store.Session, store.Fingerprint(session))
	if !found {
		return err
	}
	return d.service.As(Actor{Name: c.Name}).record(ctx, err, store.Activity{Action: "sign-out"})
}
