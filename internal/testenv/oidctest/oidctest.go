// Package oidctest starts oidc-provider, a certified OpenID Connect provider. It needs "npm ci" in this folder.
package oidctest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// The provider's one client.
const Client, Secret = "weft", "client secret"

// Provider answers once [Provider.Admit] has been called.
type Provider struct {
	Issuer string

	t      *testing.T
	input  io.Writer
	output *bufio.Scanner
}

// Start runs a provider until the test ends. Unless claimsInToken, it gives the groups only at its userinfo endpoint.
func Start(t *testing.T, claimsInToken bool) *Provider {
	_, source, _, _ := runtime.Caller(0)
	folder := filepath.Dir(source)
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		t.Skip("there is no provider here; run npm ci in " + folder)
	}
	cmd := exec.Command("node", "provider.js", map[bool]string{true: "claims-in-token"}[claimsInToken])
	cmd.Dir, cmd.Stderr = folder, t.Output()
	input, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	p := &Provider{t: t, input: input, output: bufio.NewScanner(output)}
	p.Issuer = p.await("http://")
	return p
}

// Admit gives the client the address that browsers come back to.
func (p *Provider) Admit(redirect string) {
	fmt.Fprintln(p.input, redirect)
	p.await("ready")
}

func (p *Provider) await(prefix string) string {
	for p.output.Scan() {
		if strings.HasPrefix(p.output.Text(), prefix) {
			return p.output.Text()
		}
	}
	p.t.Fatal("the provider has ended")
	return ""
}
