package workflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/sdk"
)

// globFeed is a node that reads a glob, that a node's rows may come from.
type globFeed struct {
	source *Node
	target sdk.Target
	copied bool // its rows have only been handed on or stacked
}

// checkFeedback refuses a file that is written where a glob that feeds it will find it, so that each run adds its rows
// again. A path that varies from run to run builds up a history on purpose, unless the rows are a mere copy.
func (l *loader) checkFeedback() {
	feeds := map[string][]globFeed{}
	for _, n := range l.workflow.Nodes {
		own := l.globFeeds(n, feeds)
		feeds[n.ID] = own
		for _, target := range n.Native.targets(sdk.Replaces) {
			written, file := n.Native.settingOf(target), identityOf(target, inRealFolder)
			varies := strings.Contains(n.Native.source.text[written.at.start:written.at.end], "${run.")
			for _, feed := range own {
				loaded := identityOf(feed.target, inRealFolder)
				if (!varies || feed.copied) && loaded != file && glob.MatchesInAnyCase(loaded, file) {
					l.rejectIn(n.Native, written, "write it to another folder, or narrow the glob",
						"node %q loads %s, so the next run would read this file too, and repeat its rows", feed.source.ID, feed.source.Native.settingOf(feed.target).text)
					break
				}
			}
		}
	}
}

func (l *loader) globFeeds(n *Node, upstream map[string][]globFeed) (feeds []globFeed) {
	copies := len(n.Operations) == 1 && (n.Spec.KeepsRows || n.Relays || n.Spec.Role == sdk.Source || n.Spec.Role == sdk.Sink)
	for _, target := range n.Native.targets(sdk.Reads) {
		if target.IsGlob {
			feeds = append(feeds, globFeed{n, target, copies})
		}
	}
	if n.Spec.Role == sdk.Source {
		return feeds
	}
	for _, at := range n.DataWires() {
		for _, feed := range upstream[n.Wires[at].From] {
			if feed.copied = feed.copied && copies; !slices.Contains(feeds, feed) {
				feeds = append(feeds, feed)
			}
		}
	}
	return feeds
}

// checkTriggerFeedback refuses a file that every run writes, and that would start the next run.
func (l *loader) checkTriggerFeedback(guards map[string][]string) {
	trigger := l.workflow.Triggers.File
	if trigger == nil || trigger.Path == "" {
		return
	}
	watched := identityOf(trigger.Place.Target(l.baseInfo(), trigger.Path, sdk.Reads), inRealFolder)
	for _, n := range l.workflow.Nodes {
		for _, target := range n.Native.targets(sdk.Replaces) {
			if len(guards[n.ID]) == 0 && glob.MatchesInAnyCase(watched, identityOf(target, inRealFolder)) {
				l.rejectIn(n.Native, n.Native.settingOf(target), "write it to another folder, or narrow the trigger's path",
					"the file trigger watches %s, so this file would start another run, without end", trigger.Path)
			}
		}
	}
}
