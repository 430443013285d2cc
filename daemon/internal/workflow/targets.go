package workflow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/sdk"
)

// guardsOf returns, for each node, the whens and control ports that it depends on.
func guardsOf(nodes []*Node) map[string][]string {
	guards := map[string][]string{}
	for _, n := range nodes {
		var own []string
		for _, wire := range n.Wires {
			if own = append(own, guards[wire.From]...); wire.IsControl() {
				own = append(own, wire.From+"."+wire.Port)
			}
		}
		if n.When != nil {
			own = append(own, n.ID)
		}
		slices.Sort(own)
		guards[n.ID] = slices.Compact(own)
	}
	return guards
}

// checkTargets refuses two nodes that write one file in the same run, where the later would replace the other's rows.
// Two under different guards may be alternatives, so they are left for the run to judge.
func (l *loader) checkTargets(guards map[string][]string) {
	writers := map[string][]*Node{}
	for _, n := range l.workflow.Nodes {
		path := l.pathOf(n, "write-file")
		if path == nil {
			continue
		}
		file := fileOf(n.Native, path.text, realPath)
		for _, other := range writers[file] {
			if slices.Equal(guards[other.ID], guards[n.ID]) {
				l.reject(path.at, TwoWritersHint, "node %q writes %s too, so only the rows of the one that ends last would be kept", other.ID, path.text)
				break
			}
			n.Rivals, other.Rivals = append(n.Rivals, other.ID), append(other.Rivals, n.ID)
		}
		writers[file] = append(writers[file], n)
	}
}

// TwoWritersHint is the fix for two nodes that write one file.
const TwoWritersHint = "give each a path of its own, or stack their rows in a union node and write those"

// pathOf returns nil unless the node is of that type, its settings are valid, and its path is the real one.
func (l *loader) pathOf(n *Node, typ string) *item {
	if n.Spec.Type != typ || n.Native.Settings == nil {
		return nil
	}
	path := n.Native.settings.child("path")
	if path == nil || l.blamesStandIn(path, sdk.Place{}) {
		return nil
	}
	return path
}

// fileOf gives one spelling, with slashes, to the paths of one file.
func fileOf(op *Operation, path string, resolve func(string) string) string {
	if place.Scheme(path) == "" {
		return filepath.ToSlash(resolve(op.Info.Path(path)))
	}
	if s3 := op.settings.child("s3"); place.Scheme(path) == "s3" && s3 != nil && s3.child("endpoint") != nil {
		return strings.TrimSuffix(s3.child("endpoint").text, "/") + " " + path
	}
	return path
}

// realPath follows the symbolic links of as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return inRealFolder(path)
}

// inRealFolder is realPath, but leaves the last name as it is.
func inRealFolder(path string) string {
	if folder := filepath.Dir(path); folder != path {
		return filepath.Join(realPath(folder), filepath.Base(path))
	}
	return path
}
