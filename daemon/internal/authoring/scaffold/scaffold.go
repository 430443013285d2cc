// Package scaffold writes the Go module of a new plugin.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"
)

const sdkModule = "github.com/weft/weft"

// Each file ends in .txt so that Go takes none for part of this module. NAME stands for the node type.
//
//go:embed module
var files embed.FS

// Write makes the folder, which must not exist. With a checkout, the module takes the SDK from there.
// Its go.mod still needs go mod tidy.
func Write(folder, name, role, checkout string) error {
	if roles := []string{"transform", "source", "sink"}; !slices.Contains(roles, role) {
		return fmt.Errorf("there is no role %q to start from; %s", role, suggest.Hint(role, "the roles", roles))
	}
	contents, err := moduleFiles(filepath.Base(folder), checkout)
	if err != nil {
		return err
	}
	templates, _ := fs.Glob(files, "module/"+role+"/*.txt") // the pattern is sound
	for _, template := range append(templates, "module/README.md.txt") {
		text, _ := files.ReadFile(template) // it is embedded
		contents[strings.TrimSuffix(filepath.Base(template), ".txt")] = strings.ReplaceAll(string(text), "NAME", name)
	}
	if err := os.Mkdir(folder, 0o755); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; remove it, or choose another name", folder)
	} else if err != nil {
		return err
	}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			return errors.Join(err, os.RemoveAll(folder))
		}
	}
	return nil
}

func moduleFiles(module, checkout string) (map[string]string, error) {
	head := "module " + module + "\n\ngo 1.26.0\n"
	if checkout == "" {
		// A build with local changes has no version that could be fetched, so tidying picks the latest.
		if build, ok := debug.ReadBuildInfo(); ok && semver.IsValid(build.Main.Version) && semver.Build(build.Main.Version) == "" {
			head += "\nrequire " + sdkModule + " " + build.Main.Version + "\n"
		}
		return map[string]string{"go.mod": head}, nil
	}
	root, err := filepath.Abs(checkout)
	if err != nil {
		return nil, err
	}
	for _, root := range []string{root, filepath.Dir(root)} { // it may name the sdk folder itself
		if text, _ := os.ReadFile(filepath.Join(root, "go.mod")); modfile.ModulePath(text) == sdkModule {
			sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
			return map[string]string{
				"go.mod": fmt.Sprintf("%s\nrequire %s v0.0.0\n\nreplace %[2]s => %s\n", head, sdkModule, modfile.AutoQuote(root)),
				"go.sum": string(sums),
			}, err
		}
	}
	return nil, fmt.Errorf("%s is not a checkout of weft", checkout)
}
