package pluginhost

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/weft/weft/daemon/internal/source"
	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/internal/stage"
	"github.com/weft/weft/sdk"
)

// Plugin is an executable file, and what it serves.
type Plugin struct {
	Path     string
	Checksum string // SHA-256, in hex
	Specs    []sdk.Spec
	Refusal  error // why its types cannot be used
}

// Types returns the plugin's node types, or none if it is refused.
func (p Plugin) Types() (types []sdk.NodeType) {
	for _, spec := range p.Specs {
		if p.Refusal == nil {
			types = append(types, source.Guard(Command{Path: p.Path}.Remote(spec)))
		}
	}
	return types
}

// Inspect starts the file only if afresh is set, or no file of its name and checksum has been described before.
func Inspect(ctx context.Context, path string, afresh bool) (p Plugin) {
	if p.Path, p.Refusal = filepath.Abs(path); p.Refusal != nil {
		return p
	}
	if p.Refusal = checkPermissions(p.Path); p.Refusal != nil {
		return p
	}
	if p.Checksum, p.Refusal = checksum(p.Path); p.Refusal != nil {
		return p
	}
	var texts []string
	cache := p.cacheFile()
	if cached, err := os.ReadFile(cache); afresh || err != nil || json.Unmarshal(cached, &texts) != nil {
		if texts, p.Refusal = (Command{Path: p.Path}).describe(ctx); p.Refusal != nil {
			return p
		}
		// A file that was replaced meanwhile must not lend its specs to the old checksum.
		if now, err := checksum(p.Path); err == nil && now == p.Checksum && cache != "" {
			writeCache(cache, texts)
		}
	}
	p.Specs, p.Refusal = parseSpecs(texts)
	return p
}

func checkPermissions(path string) error {
	stat, err := os.Stat(path)
	if err != nil || runtime.GOOS == "windows" {
		return err
	}
	switch {
	case stat.Mode()&0o002 != 0:
		return errors.New("anyone may write to it; run chmod o-w on it")
	case !stat.Mode().IsRegular() || stat.Mode()&0o111 == 0:
		return errors.New("it is not an executable file; run chmod +x on it")
	}
	return checkFolder(filepath.Dir(path))
}

func checkFolder(path string) error {
	stat, err := os.Stat(path)
	if err == nil && stat.Mode()&0o002 != 0 && stat.Mode()&os.ModeSticky == 0 && runtime.GOOS != "windows" {
		return errors.New("anyone may replace it; run chmod o-w on its folder")
	}
	return err
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// cacheFile is empty for a user with no cache folder. It has the file's name, as one program may go by several.
func (p Plugin) cacheFile() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "weft", fmt.Sprint("specs-", proto.Handshake().ProtocolVersion), filepath.Base(p.Path)+"-"+p.Checksum+".json")
}

// writeCache may fail unseen, which costs only a start of the plugin.
func writeCache(path string, texts []string) {
	staged, err := stage.Create(path)
	if err != nil {
		return
	}
	defer staged.Discard()
	if json.NewEncoder(staged).Encode(texts) == nil {
		_ = staged.Commit()
	}
}
