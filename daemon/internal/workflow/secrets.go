package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/sdk"
)

const (
	secretVariablePrefix = "WEFT_SECRET_"
	// It passes for a webhook's address too, and that domain never resolves.
	pretendSecret  = "https://secret.invalid/"
	maxSecretBytes = 64 << 10
)

// Secrets finds a secret in its variable, or else in the file of its name.
type Secrets struct {
	Folder  string // may be empty
	Pretend bool   // a workflow gets a stand-in for one that is not set
}

// Lookup reads a secret afresh, so that a file can be replaced while the daemon runs.
func (s Secrets) Lookup(name string) (string, error) {
	if value, ok := os.LookupEnv(secretVariablePrefix + name); ok {
		return value, nil
	}
	unset := fmt.Errorf("secret %q is not set; set the environment variable %s%s", name, secretVariablePrefix, name)
	if s.Folder == "" || filepath.Base(name) != name || !filepath.IsLocal(name) {
		return "", unset
	}
	path := filepath.Join(s.Folder, name)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%w, or put it in the file %s", unset, path)
	} else if err != nil {
		return "", fmt.Errorf("secret %q cannot be read: %w", name, err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSecretBytes+1))
	if err == nil && len(content) > maxSecretBytes {
		err = errors.New("its file is larger than 64 KiB")
	}
	if err != nil {
		return "", fmt.Errorf("secret %q cannot be read: %w", name, err)
	}
	// Editors add these unasked.
	return strings.TrimRight(charset.Text(string(content)), "\r\n"), nil
}

// blamesStandIn tells whether a problem may lie in a stand-in, which cannot have the form that every setting wants.
// A problem with an address names no setting, since the excerpt could show a password.
func (l *loader) blamesStandIn(settings *item, place sdk.Place) bool {
	for _, step := range place.Setting {
		settings = cmp.Or(settings.child(step), settings)
	}
	isStandIn := func(value *item) bool { return strings.Contains(value.text, pretendSecret) }
	return l.options.Secrets.Pretend &&
		(isStandIn(settings) || slices.ContainsFunc(settings.entries, func(e entry) bool { return isStandIn(e.value) }))
}
