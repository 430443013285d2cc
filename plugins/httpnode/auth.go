package httpnode

import (
	"encoding/base64"
	"net/url"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
)

type auth struct {
	Bearer       string   `help:"A token."`
	Username     string   `help:"For basic authentication."`
	Password     string   `help:"Its password."`
	TokenURL     string   `name:"tokenUrl" help:"For OAuth2 client credentials: where tokens are given."`
	ClientID     string   `name:"clientId" help:"The client's id."`
	ClientSecret string   `help:"The client's secret."`
	Scopes       []string `help:"The scopes to ask for."`
	Audience     string   `help:"The audience, where the server wants one."`
}

func (a *auth) check() []sdk.Problem {
	if a == nil {
		return nil
	}
	if _, err := web.ParseURL(a.TokenURL); len(nonEmpty(a.Bearer, a.Username, a.TokenURL)) != 1 || (a.TokenURL != "" && (err != nil || a.ClientID == "")) {
		return []sdk.Problem{{Place: sdk.At("auth"), Message: "auth needs exactly one of bearer, username, or a tokenUrl with a clientId"}}
	}
	return nil
}

func nonEmpty(texts ...string) (kept []string) {
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

func (a *auth) credentials() web.Credentials {
	switch {
	case a == nil:
		return nil
	case a.Bearer != "":
		return web.Fixed("Bearer " + a.Bearer)
	case a.Username != "":
		return web.Fixed("Basic " + base64.StdEncoding.EncodeToString([]byte(a.Username+":"+a.Password)))
	}
	return &web.Login{Config: clientcredentials.Config{
		TokenURL: a.TokenURL, ClientID: a.ClientID, ClientSecret: a.ClientSecret, Scopes: a.Scopes,
		EndpointParams: url.Values{"audience": nonEmpty(a.Audience)},
	}}
}
