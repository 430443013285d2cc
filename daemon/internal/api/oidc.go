package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/service"
)

const (
	providerPath = prefix + "/oidc"
	callbackPath = providerPath + "/callback"
	// loginCookie binds a sign-in to the browser that began it. So any daemon of a store can finish one.
	loginCookie = "weft_login"
	loginLife   = 10 * time.Minute
)

// provider is the OpenID Connect provider. It is first asked when somebody signs in, so runs never depend on it.
type provider struct {
	config.OIDC
	client *http.Client

	mu         sync.Mutex
	discovered *oidc.Provider
}

func newProvider(settings config.OIDC) *provider {
	if settings.Issuer == "" {
		return nil
	}
	return &provider{OIDC: settings, client: &http.Client{Timeout: 15 * time.Second}}
}

func (p *provider) discover(ctx context.Context) (_ *oidc.Provider, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.discovered == nil {
		p.discovered, err = oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.Issuer)
	}
	return p.discovered, err
}

func (a *api) oauth(r *http.Request) (*oidc.Provider, *oauth2.Config, error) {
	p := a.provider
	if p == nil {
		return nil, nil, errors.New("the config has no oidc.issuer")
	}
	discovered, err := p.discover(r.Context())
	if err != nil {
		return nil, nil, err
	}
	own := "http://" + r.Host
	if a.isHTTPS(r) {
		own = "https://" + r.Host
	}
	return discovered, &oauth2.Config{
		ClientID: p.Client, ClientSecret: p.Secret, Endpoint: discovered.Endpoint(),
		RedirectURL: cmp.Or(p.URL, own) + callbackPath, Scopes: append([]string{oidc.ScopeOpenID}, p.Scopes...),
	}, nil
}

func (a *api) setLogin(w http.ResponseWriter, r *http.Request, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: loginCookie, Value: value, Path: callbackPath, MaxAge: int(life.Seconds()), HttpOnly: true, Secure: a.isHTTPS(r), SameSite: http.SameSiteLaxMode,
	})
}

func (a *api) goToProvider(w http.ResponseWriter, r *http.Request) {
	_, oauth, err := a.oauth(r)
	if err != nil {
		a.failSignIn(w, r, err)
		return
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	a.setLogin(w, r, state+"."+nonce+"."+verifier, loginLife)
	http.Redirect(w, r, oauth.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusFound)
}

func (a *api) returnFromProvider(w http.ResponseWriter, r *http.Request) {
	a.setLogin(w, r, "", -time.Second)
	name, groups, err := a.vouchedFor(r)
	var session service.OpenSession
	if err == nil {
		session, err = a.door.SignInVouched(r.Context(), name, groups)
	}
	if err != nil {
		a.failSignIn(w, r, fmt.Errorf("%w%s", err, groupsOf(name, groups)))
		return
	}
	a.setSession(w, r, session)
	http.Redirect(w, r, "/#/", http.StatusFound)
}

func groupsOf(name string, groups []string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf("; the provider says that %s has the groups %q", name, groups)
}

// failSignIn gives the page only a word, so that no link can make it show a text of its own.
func (a *api) failSignIn(w http.ResponseWriter, r *http.Request, err error) {
	a.log.Warn("a sign-in has failed: " + err.Error())
	reason := "provider"
	if errors.Is(err, service.ErrForbidden) {
		reason = "role"
	}
	http.Redirect(w, r, "/#refused="+url.QueryEscape(reason), http.StatusFound)
}

// vouchedFor returns who the provider says has come back.
func (a *api) vouchedFor(r *http.Request) (name string, groups []string, _ error) {
	var login []string // its state, nonce and verifier
	if cookie, err := r.Cookie(loginCookie); err == nil {
		login = strings.Split(cookie.Value, ".")
	}
	query := r.URL.Query()
	if len(login) != 3 || login[0] != query.Get("state") {
		return "", nil, errors.New("it was not begun in this browser in the last ten minutes, or at another address than oidc.url")
	} else if query.Has("error") {
		return "", nil, fmt.Errorf("the provider answered %.100q: %.300q", query.Get("error"), query.Get("error_description"))
	}
	discovered, oauth, err := a.oauth(r)
	if err != nil {
		return "", nil, err
	}
	ctx := oidc.ClientContext(r.Context(), a.provider.client)
	tokens, err := oauth.Exchange(ctx, query.Get("code"), oauth2.VerifierOption(login[2]))
	if err != nil {
		return "", nil, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := discovered.Verifier(&oidc.Config{ClientID: oauth.ClientID}).Verify(ctx, raw)
	if err != nil {
		return "", nil, err
	} else if id.Nonce != login[1] {
		return "", nil, errors.New("the provider's token is for another sign-in")
	}
	var said claims
	if err := id.Claims(&said); err != nil {
		return "", nil, err
	}
	// Some providers keep all but the subject out of the token.
	if said.groups(a.provider.GroupsClaim) == nil && discovered.UserInfoEndpoint() != "" {
		info, err := discovered.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err == nil && info.Subject == id.Subject {
			err = info.Claims(&said)
		}
		if err != nil {
			return "", nil, err
		}
	}
	return cmp.Or(said.name(), id.Subject), said.groups(a.provider.GroupsClaim), nil
}

type claims map[string]any

func (c claims) name() string {
	email, _ := c["email"].(string)
	username, _ := c["preferred_username"].(string)
	if c["email_verified"] == false { // then anybody could have claimed it
		email = ""
	}
	return cmp.Or(email, username)
}

// groups takes a claim's name, or a path such as realm_access.roles.
func (c claims) groups(claim string) (groups []string) {
	switch value := c[claim].(type) {
	case string:
		return []string{value}
	case []any:
		for _, group := range value {
			groups = append(groups, fmt.Sprint(group))
		}
		return groups
	}
	outer, rest, _ := strings.Cut(claim, ".")
	if inner, isObject := c[outer].(map[string]any); isObject {
		return claims(inner).groups(rest)
	}
	return nil
}
