package api

import (
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/config"
)

func TestALinkLeavesTheHostsThatTheDaemonAnswersTo(t *testing.T) {
	answered := []string{"a.example", "listen.example"}
	got := link(config.Config{Hosts: answered[:1], TLSCert: "cert.pem"}, "192.0.2.1:443", "token")
	if !strings.HasPrefix(got, "https://a.example:443/") || answered[1] != "listen.example" {
		t.Error(got, answered)
	}
}
