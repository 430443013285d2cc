package conformance

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

func newFolder(files map[string]string) (string, error) {
	folder, err := os.MkdirTemp("", "weft-trial-")
	if err != nil {
		return "", err
	}
	for name, content := range files {
		if !filepath.IsLocal(name) {
			return folder, fmt.Errorf("the example's file %q is outside its folder", name)
		}
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return folder, err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return folder, err
		}
	}
	return folder, nil
}

// snapshot returns the content of everything in a folder, by name. What cannot be read counts as empty.
func snapshot(folder string) map[string]string {
	contents := map[string]string{}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(filepath.Join(folder, name))
		contents[name] = string(content)
		return nil
	})
	return contents
}

func differences(before, after map[string]string) []string {
	changed := maps.Clone(after)
	for name, old := range before {
		if now, there := after[name]; there && now == old {
			delete(changed, name)
		} else {
			changed[name] = now
		}
	}
	return slices.Sorted(maps.Keys(changed))
}
