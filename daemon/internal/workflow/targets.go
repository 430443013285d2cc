package workflow

import (
	"cmp"
	"net/url"
	"os"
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
		own := slices.Clone(guards[n.Entry])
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
		for _, target := range n.Native.targets(sdk.Replaces) {
			file, path := identityOf(target, realPath), n.Native.settingOf(target)
			for _, other := range writers[file] {
				if slices.Equal(guards[other.ID], guards[n.ID]) {
					l.rejectIn(n.Native, path, TwoWritersHint, "node %q writes %s too, so only the rows of the one that ends last would be kept", other.ID, path.text)
					break
				}
				n.Rivals, other.Rivals = append(n.Rivals, other.ID), append(other.Rivals, n.ID)
			}
			writers[file], n.Replaced = append(writers[file], n), append(n.Replaced, file)
		}
	}
}

// TwoWritersHint is the fix for two nodes that write one file.
const TwoWritersHint = "give each a path of its own, or stack their rows in a union node and write those"

func (o *Operation) targets(access sdk.Access) []sdk.Target {
	return slices.DeleteFunc(slices.Clone(o.Targets), func(t sdk.Target) bool { return t.Access != access })
}

func (o *Operation) settingOf(target sdk.Target) *item {
	return cmp.Or(o.settings.child(target.Setting), o.settings)
}

// identityOf gives one spelling, with slashes, to the names of one file.
func identityOf(target sdk.Target, resolve func(string) string) string {
	if target.Namespace == place.OnDisk {
		return filepath.ToSlash(resolve(filepath.FromSlash(target.Name)))
	}
	return url.QueryEscape(target.Server+" "+target.Namespace) + "/" + strings.TrimPrefix(target.Name, "/")
}

func isSameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || (err == nil && otherErr == nil && os.SameFile(first, second))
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
