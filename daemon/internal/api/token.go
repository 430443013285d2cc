package api

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weft/weft/daemon/internal/config"
)

const leastTokenLength = 16

func tokenFile(settings config.Config) string { return filepath.Join(settings.Data, "token") }

// readToken makes the file if there is none.
func readToken(path string) (string, error) {
	stat, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = makeToken(path)
	} else if err == nil && stat.Mode().Perm()&0o007 != 0 && runtime.GOOS != "windows" {
		err = fmt.Errorf("anyone may use the token in %s; run chmod 600 on it, or delete it to have a new one made", path)
	}
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	token := strings.TrimSpace(string(content))
	if err == nil && len(token) < leastTokenLength {
		err = fmt.Errorf("the token in %s has under %d characters; delete the file to have a new one made", path, leastTokenLength)
	}
	return token, err
}

// makeToken lets the file appear whole, and only once if several daemons start together.
func makeToken(path string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".token-*") // only its owner can read it
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = fmt.Fprintln(draft, strings.ToLower(rand.Text()+rand.Text()))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft.Name(), path) // a file system without links
}
