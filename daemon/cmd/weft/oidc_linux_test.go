package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv/oidctest"
)

// signInAs fills in the provider's forms in a new browser, and returns the address that the provider sends it back to.
func (d *daemon) signInAs(login string) (callback string) {
	d.client = &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if strings.HasPrefix(next.URL.String(), d.url+"/") {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response := must(d.client.Get(d.url + "/api/v1/oidc"))
	for _, prompt := range []string{"login", "consent"} {
		page := must(io.ReadAll(response.Body))
		response.Body.Close()
		action := regexp.MustCompile(`action="([^"]+)"`).FindSubmatch(page)
		if action == nil {
			d.t.Fatalf("%s\n%s", page, d.log())
		}
		response = must(d.client.PostForm(string(action[1]), url.Values{"prompt": {prompt}, "login": {login}, "password": {"any"}}))
	}
	response.Body.Close()
	return response.Header.Get("Location")
}

func (d *daemon) comeBack(callback, landing string) {
	d.t.Helper()
	response := must(d.client.Get(callback))
	if response.Body.Close(); response.Header.Get("Location") != landing {
		d.t.Fatalf("it lands on %s\n%s", response.Header.Get("Location"), d.log())
	}
}

func TestSignInWithOpenIDConnect(t *testing.T) {
	for _, claimsInToken := range []bool{true, false} {
		t.Run(fmt.Sprint("claims in the token: ", claimsInToken), func(t *testing.T) {
			t.Parallel()
			provider, d := oidctest.Start(t, claimsInToken), newDaemon(t)
			d.env = []string{"WEFT_OIDC_SECRET=" + oidctest.Secret}
			write(t, d.path("config.toml"), fmt.Sprintf(`workflows = "examples"
oidc = { issuer = %q, client = %q, roles = ["All Staff=viewer", "cn=finance,o=x=operator:finance"] }`, provider.Issuer, oidctest.Client))
			d.workflow("finance/close", oneRow)
			d.start()
			provider.Admit(d.url + "/api/v1/oidc/callback")
			d.expect(200, `"oidc":true`, "GET", "/api/v1/signin", "")

			callback := d.signInAs("ines+All Staff+cn=finance,o=x")
			d.comeBack(callback, "/#/")
			d.expect(200, `"ines@example.com"`, "GET", "/api/v1/me", "")
			d.expect(200, "", "POST", "/api/v1/workflows/finance%2Fclose/pause", "")
			d.expect(403, "", "POST", "/api/v1/workflows/price-trades/pause", "")
			d.expect(200, "", "GET", "/api/v1/workflows/price-trades", "")
			d.weft(0, "tokens", "revoke", "ines@example.com")
			d.comeBack(callback, "/#refused=provider")
			d.expect(401, "", "GET", "/api/v1/me", "")

			// What one browser began, no other can finish.
			others := d.signInAs("ines+All Staff")
			d.signInAs("jon+All Staff")
			d.comeBack(others, "/#refused=provider")
			d.comeBack(d.signInAs("jon+guests"), "/#refused=role")
			d.expect(401, "", "GET", "/api/v1/me", "")
			d.holds(strings.Join(strings.Fields(d.weft(0, "activity")), " "), "ines@example.com sign-in", "ines@example.com pause", "jon@example.com sign-in-refused")
		})
	}
}
