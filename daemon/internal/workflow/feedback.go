package workflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/sdk"
)

// globFeed is a load-file with a glob, that a node's rows may come from.
type globFeed struct {
	source *Node
	copied bool // its rows have only been handed on or stacked
}

// checkFeedback refuses a file that is written where a glob that feeds it will find it, so that each run adds its rows
// again. A path that varies from run to run builds up a history on purpose, unless the rows are a mere copy.
func (l *loader) checkFeedback() {
	feeds := map[string][]globFeed{}
	for _, n := range l.workflow.Nodes {
		own := l.globFeeds(n, feeds)
		feeds[n.ID] = own
		written := l.pathOf(n, "write-file")
		if written == nil {
			continue
		}
		varies := strings.Contains(l.source.text[written.at.start:written.at.end], "${run.")
		file := fileOf(n.Native, written.text, inRealFolder)
		for _, feed := range own {
			pattern := l.pathOf(feed.source, "load-file").text
			loaded := fileOf(feed.source.Native, pattern, inRealFolder)
			if (!varies || feed.copied) && loaded != file && glob.MatchesInAnyCase(loaded, file) {
				l.reject(written.at, "write it to another folder, or narrow the glob",
					"node %q loads %s, so the next run would read this file too, and repeat its rows", feed.source.ID, pattern)
				break
			}
		}
	}
}

func (l *loader) globFeeds(n *Node, upstream map[string][]globFeed) (feeds []globFeed) {
	copies := len(n.Operations) == 1 && slices.Contains([]string{"load-file", "union", "operation", "write-file"}, n.Spec.Type)
	if read := l.pathOf(n, "load-file"); read != nil && glob.IsPattern(read.text) {
		return []globFeed{{n, copies}}
	}
	if n.Spec.Role == sdk.Source {
		return nil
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
	watched := fileOf(&Operation{Info: l.baseInfo(), settings: l.root.child("triggers").child("file")}, trigger.Path, inRealFolder)
	for _, n := range l.workflow.Nodes {
		written := l.pathOf(n, "write-file")
		if written != nil && len(guards[n.ID]) == 0 && glob.MatchesInAnyCase(watched, fileOf(n.Native, written.text, inRealFolder)) {
			l.reject(written.at, "write it to another folder, or narrow the trigger's path",
				"the file trigger watches %s, so this file would start another run, without end", trigger.Path)
		}
	}
}
