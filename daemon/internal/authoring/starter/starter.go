// Package starter writes the folder that a newcomer begins with: a config, a workflow, its test and its data.
package starter

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Workflow is the path of the workflow within the folder.
const Workflow = "workflows/sales.toml"

//go:embed folder
var embedded embed.FS

// Write returns the paths of the files that it made. If any of them is there already, it makes none.
func Write(folder string) (paths []string, _ error) {
	files, _ := fs.Sub(embedded, "folder") // it is embedded
	var taken []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(folder, name)
		if _, missing := os.Lstat(path); missing == nil {
			taken = append(taken, path)
		}
		paths = append(paths, path)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(taken) > 0 {
		return nil, fmt.Errorf("nothing was written, since that would replace %s; name another folder", strings.Join(taken, ", "))
	}
	return paths, os.CopyFS(folder, files) // which never replaces a file either
}
