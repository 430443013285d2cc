package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weft/weft/sdk"
)

const filePrefix = "weft-plugin-"

// Discover returns the node types of the plugins in a folder, and an error for each file that it had to refuse.
// A folder that does not exist holds none. No plugin may claim one of the known types, or another plugin's.
func Discover(ctx context.Context, folder string, known []sdk.NodeType) (types []sdk.NodeType, refusals []error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, []error{err}
	}
	owners := map[string]string{}
	for _, typ := range known {
		owners[typ.Spec.Type] = "weft itself"
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), filePrefix) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		found, err := describeFile(ctx, path)
		for _, typ := range found {
			if owner, taken := owners[typ.Spec.Type]; taken {
				err = fmt.Errorf("its node type %q already belongs to %s; remove one of the two", typ.Spec.Type, owner)
			}
		}
		if err != nil {
			refusals = append(refusals, fmt.Errorf("plugin %s is refused: %w", path, err))
			continue
		}
		for _, typ := range found {
			owners[typ.Spec.Type], types = entry.Name(), append(types, typ)
		}
	}
	return types, refusals
}

func describeFile(ctx context.Context, path string) ([]sdk.NodeType, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	stat, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case runtime.GOOS == "windows":
	case stat.Mode()&0o002 != 0:
		return nil, errors.New("anyone may write to it; run chmod o-w on it")
	case !stat.Mode().IsRegular() || stat.Mode()&0o111 == 0:
		return nil, errors.New("it is not an executable file; run chmod +x on it")
	}
	return Command{Path: path}.Describe(ctx)
}
