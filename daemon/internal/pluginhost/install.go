package pluginhost

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const mostPluginBytes = 1 << 30

// Install puts a plugin in the folder, in one step, in place of any of its name. It starts the plugin only once the
// content has the wanted checksum, which may be empty for any.
func (f *Folder) Install(ctx context.Context, name string, content io.Reader, wanted string) (Plugin, error) {
	if !strings.HasPrefix(name, FilePrefix) {
		name = FilePrefix + name
	}
	if err := os.MkdirAll(f.Path, 0o755); err != nil {
		return Plugin{}, err
	}
	if err := checkFolder(f.Path); err != nil {
		return Plugin{}, err
	}
	trial, err := os.MkdirTemp(f.Path, ".install-")
	if err != nil {
		return Plugin{}, err
	}
	defer os.RemoveAll(trial)
	draft, target := filepath.Join(trial, name), filepath.Join(f.Path, name)
	if got, err := save(draft, content); err != nil {
		return Plugin{}, err
	} else if wanted != "" && !strings.EqualFold(got, wanted) {
		return Plugin{}, fmt.Errorf("its SHA-256 is %s, not %s; it is damaged, or not the file that you meant", got, wanted)
	}
	p := Inspect(ctx, draft, true)
	if p.Refusal != nil {
		return p, p.Refusal
	}
	installed, err := f.Scan(ctx)
	if err == nil {
		err = f.conflict(p, installed)
	}
	if err == nil {
		p.Path, err = target, os.Rename(draft, target)
	}
	return p, err
}

func save(path string, content io.Reader) (checksum string, _ error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o755)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), io.LimitReader(content, mostPluginBytes+1))
	if size > mostPluginBytes {
		err = errors.New("a plugin may be at most 1 GiB")
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), errors.Join(err, file.Sync(), file.Close())
}
