package message

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk/sdktest"
)

func TestLogins(t *testing.T) {
	const scope = "https://outlook.office365.com/.default"
	entra := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.FormValue("grant_type") != "client_credentials" || r.FormValue("client_secret") != "right":
			http.Error(w, `{"error": "invalid_client"}`, http.StatusUnauthorized)
		case r.FormValue("scope") == scope:
			fmt.Fprint(w, `{"token_type": "Bearer", "expires_in": 3599, "access_token": "hush"}`)
		default:
			fmt.Fprint(w, `{"token_type": "Bearer", "expires_in": 3599, "access_token": "stale"}`)
		}
	}))
	defer entra.Close()
	client := fmt.Sprintf(`"tokenUrl": %q, "clientId": "app", `, entra.URL)
	const sent = "<nil>"
	for _, c := range []struct{ security, offered, login, want string }{
		{"starttls", "NTLM CRAM-MD5 PLAIN", `"password": "hush"`, sent},
		{"tls", "GSSAPI NTLM LOGIN", `"password": "hush"`, sent},
		{"none", "NTLM LOGIN", `"password": "hush"`, sent},
		{"starttls", "LOGIN XOAUTH2", `"accessToken": "hush"`, sent},
		{"starttls", "LOGIN XOAUTH2", `"accessToken": "stale"`, "535"},
		{"starttls", "LOGIN", `"accessToken": "hush"`, "XOAUTH2"},
		{"starttls", "XOAUTH2", client + `"clientSecret": "right", "scopes": ["` + scope + `"]`, sent},
		{"starttls", "XOAUTH2", client + `"clientSecret": "right"`, "535"},
		{"starttls", "XOAUTH2", client + `"clientSecret": "wrong"`, "invalid_client"},
	} {
		server := standin.NewSecureSMTP(t, c.security, strings.Fields(c.offered)...)
		result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
			Settings: byEmail(server, fmt.Sprintf(`"security": %q, "to": ["ops@example.com"], "username": "me", %s`, c.security, c.login), `, "sendEmpty": true`),
		})
		got := fmt.Sprint(err)
		if !strings.Contains(got, c.want) || strings.Contains(got, "stale") || result.Permitted != (c.want == sent) || result.Permitted != (len(server.Mails()) == 1) {
			t.Error(c, err)
		}
	}
}

func TestALoginIsChecked(t *testing.T) {
	for login, want := range map[string]string{
		`"accessToken": "t"`: "needs a username",
		`"username": "me", "accessToken": "t", "password": "p"`:    "only one of",
		`"username": "me", "accessToken": "t", "security": "none"`: "without TLS",
		`"username": "me", "clientId": "app"`:                      "need a tokenUrl",
	} {
		settings := byEmail(&standin.SMTP{Address: "smtp.example.com:587"}, `"to": ["ops@example.com"], `+login, `, "sendEmpty": true`)
		if problems, err := sdktest.Check(Type(), sdktest.Case{Settings: settings}); !strings.Contains(fmt.Sprint(problems), want) {
			t.Error(login, problems, err)
		}
	}
}
