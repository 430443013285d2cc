package api

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/daemon/internal/config"
)

func addressFile(settings config.Config) string { return filepath.Join(settings.Data, "address") }

// noteAddress lets weft link find a daemon that a flag, or port 0, has put elsewhere than its config says.
func noteAddress(settings config.Config, address string) error {
	return os.WriteFile(addressFile(settings), []byte(address+"\n"), 0o600)
}

// LastAddress returns where a daemon of the data folder last listened, or else the configured address.
func LastAddress(settings config.Config) string {
	noted, _ := os.ReadFile(addressFile(settings)) // an earlier weft wrote none
	return cmp.Or(strings.TrimSpace(string(noted)), settings.Listen)
}
