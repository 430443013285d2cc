package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// Credentials give the header Authorization.
type Credentials interface {
	Authorization(context.Context) (string, error)
	// Expire is told of a header that the server refused, and reports whether there may be a better one.
	Expire(authorization string) bool
}

// Fixed is a header that never changes.
type Fixed string

// Authorization returns it.
func (f Fixed) Authorization(context.Context) (string, error) { return string(f), nil }

// Expire has no other to offer.
func (Fixed) Expire(string) bool { return false }

// Login gets OAuth2 tokens, and another once one has run out.
type Login struct {
	clientcredentials.Config

	mu    sync.Mutex
	token *oauth2.Token
}

// Token returns one that is still valid.
func (l *Login) Token(ctx context.Context) (*oauth2.Token, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.token.Valid() {
		return l.token, nil
	}
	// A redirect would take the client's secret along.
	client := &http.Client{Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := l.Config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if err = fmt.Errorf("the login was answered with %s: %s", refused.Response.Status, Excerpt(string(refused.Body))); !isPassing(refused.Response.StatusCode) {
			return nil, lasting{err}
		}
		return nil, unsent{err}
	} else if err != nil {
		return nil, unsent{fmt.Errorf("cannot log in: %w", err)}
	}
	l.token = token
	return token, nil
}

// Authorization logs in if it has to.
func (l *Login) Authorization(ctx context.Context) (string, error) {
	token, err := l.Token(ctx)
	if err != nil {
		return "", err
	}
	return "Bearer " + token.AccessToken, nil
}

// Expire keeps a token that is newer than the refused one.
func (l *Login) Expire(authorization string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.token != nil && authorization == "Bearer "+l.token.AccessToken {
		l.token = nil
	}
	return true
}
