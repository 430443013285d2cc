package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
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

// RefreshTokens keeps a refresh token that a login may replace.
type RefreshTokens interface {
	// Use calls exchange with the latest token, and keeps the one that it returns, if any.
	Use(ctx context.Context, exchange func(current string) (next string, _ error)) error
}

// Login gets OAuth2 tokens, and another once one has run out.
type Login struct {
	clientcredentials.Config
	Refresh RefreshTokens // if set, the grant is a refresh token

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
	var token *oauth2.Token
	var err error
	if l.Refresh == nil {
		token, err = requestToken(ctx, l.Config)
	} else {
		token, err = l.refresh(ctx)
	}
	if err != nil {
		return nil, err
	}
	l.token = token
	return token, nil
}

func (l *Login) refresh(ctx context.Context) (token *oauth2.Token, _ error) {
	var refused error
	err := l.Refresh.Use(ctx, func(current string) (string, error) {
		config := l.Config
		config.EndpointParams = url.Values{"grant_type": {"refresh_token"}, "refresh_token": {current}}
		// A cancelled run still waits for the answer, which may hold the only token that works from now on.
		if token, refused = requestToken(context.WithoutCancel(ctx), config); refused != nil {
			return "", refused
		}
		return token.RefreshToken, nil
	})
	if err != nil && refused == nil {
		return nil, permanentError{err}
	}
	return token, err
}

func requestToken(ctx context.Context, config clientcredentials.Config) (*oauth2.Token, error) {
	// A redirect would take the client's secret along.
	client := &http.Client{Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		body := string(refused.Body)
		if sent := config.EndpointParams.Get("refresh_token"); sent != "" {
			body = strings.NewReplacer(sent, "[secret]", url.QueryEscape(sent), "[secret]").Replace(body) // the run knows only the first one
		}
		err = fmt.Errorf("the login was answered with %s: %s", refused.Response.Status, Excerpt(body))
		if !isPassing(refused.Response.StatusCode) {
			return nil, permanentError{err}
		}
		return nil, unsent{err}
	} else if err != nil {
		return nil, unsent{fmt.Errorf("cannot log in: %w", err)}
	}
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
