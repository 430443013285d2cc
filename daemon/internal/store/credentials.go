package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/access"
)

// The kinds of credential.
const (
	Token   = "token"
	Session = "session"
	Link    = "link" // it is exchanged for a session, once
)

// Credential is what a secret stands for. The secret itself is never stored.
type Credential struct {
	Kind      string        `json:"kind"`
	Name      string        `json:"name"`
	Grants    access.Grants `json:"grants"`
	CreatedAt time.Time     `json:"createdAt"`
	ExpiresAt time.Time     `json:"expiresAt,omitzero"`
	// Parent is the [Fingerprint] of the token that a session was opened with, if any.
	Parent string `json:"-"`
}

const credentialColumns = `kind, name, grants, created_at, expires_at, parent`

func (c *Credential) fields() []any {
	return []any{&c.Kind, &c.Name, decoded{&c.Grants}, instant{&c.CreatedAt}, instant{&c.ExpiresAt}, &c.Parent}
}

// Fingerprint stands for a secret. Those are long and random, so a slow hash would add nothing.
func Fingerprint(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Issue stores a credential, and returns its secret.
func (s *Store) Issue(ctx context.Context, c Credential) (secret string, _ error) {
	secret = strings.ToLower(rand.Text() + rand.Text())
	if c.Kind == Token {
		secret = "weft_" + secret // so that a scanner can tell one that has leaked
	}
	added, err := s.change(ctx, `INSERT INTO credentials (hash, `+credentialColumns+`) VALUES ($1, $2, $3, $4, {now}, $5, $6) ON CONFLICT DO NOTHING`,
		Fingerprint(secret), c.Kind, c.Name, encode(c.Grants), c.ExpiresAt, c.Parent)
	if err == nil && !added {
		err = Refuse(ErrInvalid, "there is a token named %q already; revoke it, or choose another name", c.Name)
	}
	return secret, err
}

const isGood = ` hash = $1 AND kind = $2 AND coalesce(expires_at > {now}, TRUE)`

// Credential returns the one of a kind that a fingerprint stands for, unless it has expired.
func (s *Store) Credential(ctx context.Context, kind, fingerprint string) (c Credential, found bool, err error) {
	found, err = s.get(ctx, `SELECT `+credentialColumns+` FROM credentials WHERE`+isGood, []any{fingerprint, kind}, c.fields()...)
	return c, found, err
}

// Redeem is [Store.Credential] that works once.
func (s *Store) Redeem(ctx context.Context, kind, fingerprint string) (c Credential, found bool, err error) {
	found, err = s.get(ctx, `DELETE FROM credentials WHERE`+isGood+` RETURNING `+credentialColumns, []any{fingerprint, kind}, c.fields()...)
	return c, found, err
}

// Credentials returns the tokens, even expired ones, and the sessions that are open, by name.
func (s *Store) Credentials(ctx context.Context) ([]Credential, error) {
	return list(ctx, s.session, `SELECT `+credentialColumns+` FROM credentials WHERE kind = $1 OR (kind = $2 AND expires_at > {now}) ORDER BY name, created_at`,
		[]any{Token, Session}, (*Credential).fields)
}

// Revoke deletes the token, the sessions and the links that have a name.
func (s *Store) Revoke(ctx context.Context, name string) error {
	found, err := s.change(ctx, `DELETE FROM credentials WHERE name = $1`, name)
	if err == nil && !found {
		err = Refuse(ErrNotFound, `no token or session has the name %q; "weft tokens list" shows them`, name)
	}
	return err
}
