package explain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/sdk"
)

// stampsOf notes how the files on disk look that a workflow is about to read.
func stampsOf(w *workflow.Workflow) map[sdk.Target]string {
	stamps := map[sdk.Target]string{}
	for _, node := range w.Nodes {
		for _, op := range node.Operations {
			for _, target := range op.Targets {
				if target.Namespace == "file" && target.Access == sdk.Reads {
					stamps[target] = stampOf(target)
				}
			}
		}
	}
	return stamps
}

func stampOf(target sdk.Target) string {
	paths := []string{target.Name}
	if target.IsGlob {
		paths, _ = filepath.Glob(target.Name) // the node says what is wrong with it
	}
	var stamp []byte
	for _, path := range paths {
		if file, err := os.Stat(path); err == nil {
			stamp = fmt.Appendln(stamp, path, file.Size(), file.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

func (r *Run) changedFiles() (names []string) {
	for target, stamp := range r.stamps {
		if stampOf(target) != stamp {
			names = append(names, filepath.Base(target.Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
