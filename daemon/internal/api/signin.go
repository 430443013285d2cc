package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/service"
)

// Link returns the address of the canvas that has a link's code.
func Link(settings config.Config, code string) string { return link(settings, settings.Listen, code) }

func link(settings config.Config, address, code string) string {
	scheme := "http"
	host, port, _ := net.SplitHostPort(address)
	if settings.TLSCert != "" {
		scheme = "https"
	}
	everywhere := host == "" || net.ParseIP(host).IsUnspecified()
	if len(settings.Hosts) > 0 && (everywhere || scheme == "https") { // a certificate is for a name
		host = settings.Hosts[0]
	} else if everywhere {
		host = "localhost"
	}
	return fmt.Sprintf("%s://%s/#signin=%s", scheme, net.JoinHostPort(host, port), code)
}

// sessionCookie has the port in its name, since browsers do not keep the cookies of two daemons on one machine apart.
func sessionCookie(r *http.Request) string {
	return strings.TrimSuffix("weft_session_"+(&url.URL{Host: r.Host}).Port(), "_")
}

func (a *api) isHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" || strings.HasPrefix(r.Header.Get("Origin"), "https:") ||
		(a.provider != nil && strings.HasPrefix(a.provider.URL, "https:"))
}

// setSession gives a browser a cookie that no script can read, and that no other site can have it send.
func (a *api) setSession(w http.ResponseWriter, r *http.Request, session service.OpenSession) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie(r), Value: session.Secret, Path: "/", MaxAge: int(max(time.Until(session.ExpiresAt).Seconds(), -1)),
		HttpOnly: true, Secure: a.isHTTPS(r), SameSite: http.SameSiteStrictMode,
	})
}

func (a *api) waysToSignIn(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, "application/json", map[string]bool{"oidc": a.provider != nil})
}

// signIn opens a session for a link's code, or for a token.
func (a *api) signIn(w http.ResponseWriter, r *http.Request) {
	var given struct{ Code, Token string }
	_ = json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&given) // no code is a wrong one
	open, secret, refusal := a.door.SignInWithLink, given.Code, `this link has been used, has expired, or is for another daemon; "weft link" prints a new one`
	if given.Token != "" {
		open, secret, refusal = a.door.SignInWithToken, given.Token, "that token is unknown here, or has expired"
	}
	switch session, err := open(r.Context(), secret); {
	case errors.Is(err, service.ErrUnknown):
		refuse(w, http.StatusUnauthorized, refusal)
	case err != nil:
		a.refuse(w, r, err)
	default:
		a.setSession(w, r, session)
		answer(w, http.StatusOK, "application/json", session.Actor)
	}
}

func (a *api) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(sessionCookie(r)); err == nil {
		if err := a.door.SignOut(r.Context(), cookie.Value); err != nil {
			a.refuse(w, r, err)
			return
		}
	}
	a.setSession(w, r, service.OpenSession{})
	w.WriteHeader(http.StatusNoContent)
}
