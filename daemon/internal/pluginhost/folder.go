package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/sdk"
)

// FilePrefix starts the name of every plugin's file.
const FilePrefix = "weft-plugin-"

// A refused file is looked at again this often, since what it lacked may be elsewhere, such as its interpreter.
const recheckInterval = time.Minute

// Folder finds the plugins in a folder, for one goroutine. A folder that does not exist holds none.
type Folder struct {
	Path     string
	Reserved []sdk.NodeType // weft's own
	Afresh   bool           // ask each plugin, whatever the cache holds

	seen map[string]*inspection
}

type inspection struct {
	Plugin
	stat os.FileInfo
	at   time.Time
}

// Scan returns the plugins in name order. It looks into only those that have changed since the last scan.
func (f *Folder) Scan(ctx context.Context) ([]Plugin, error) {
	entries, err := os.ReadDir(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the plugins folder: %w", err)
	}
	var found []*inspection
	var inspecting sync.WaitGroup
	seen, turns := map[string]*inspection{}, make(chan struct{}, 4)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), FilePrefix) || entry.IsDir() {
			continue
		}
		path := filepath.Join(f.Path, entry.Name())
		stat, _ := os.Stat(path) // Inspect tells of a link that leads nowhere
		s := f.seen[path]
		if s == nil || s.isStale(stat) {
			s = &inspection{stat: stat, at: time.Now()}
			inspecting.Go(func() {
				turns <- struct{}{}
				defer func() { <-turns }()
				s.Plugin = Inspect(ctx, path, f.Afresh)
			})
		}
		seen[path], found = s, append(found, s)
	}
	inspecting.Wait()
	f.seen = seen
	plugins := make([]Plugin, len(found))
	for i, s := range found {
		plugins[i] = s.Plugin
	}
	judged := slices.Clone(plugins)
	for i := range judged {
		if judged[i].Refusal == nil {
			judged[i].Refusal = f.conflict(plugins[i], plugins)
		}
	}
	return judged, nil
}

func (s *inspection) isStale(stat os.FileInfo) bool {
	return stat == nil || s.stat == nil || !os.SameFile(stat, s.stat) || stat.Size() != s.stat.Size() || stat.Mode() != s.stat.Mode() ||
		!stat.ModTime().Equal(s.stat.ModTime()) || (s.Refusal != nil && time.Since(s.at) > recheckInterval)
}

// conflict refuses both of two plugins that claim a type, since a newcomer must not take over another's nodes unseen.
func (f *Folder) conflict(p Plugin, others []Plugin) error {
	for _, spec := range p.Specs {
		if slices.ContainsFunc(f.Reserved, func(own sdk.NodeType) bool { return own.Spec.Type == spec.Type }) {
			return fmt.Errorf("its node type %q belongs to weft itself; give it another name", spec.Type)
		}
		for _, other := range others {
			if filepath.Base(other.Path) != filepath.Base(p.Path) && slices.ContainsFunc(other.Specs, func(s sdk.Spec) bool { return s.Type == spec.Type }) {
				return fmt.Errorf("its node type %q is also claimed by %s; remove one of the two", spec.Type, filepath.Base(other.Path))
			}
		}
	}
	return nil
}
