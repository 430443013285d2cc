package workflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/place"
)

// isUntrusted reports whether a parameter's value may come from outside. A computed one may be made from any other.
func (l *loader) isUntrusted(param string) bool {
	_, given := l.options.Params[param]
	var trusted []string
	if l.options.Invocation != nil {
		trusted = l.options.Invocation.Trusted
	} else if l.caller != nil {
		trusted = l.caller.trusted
	}
	if given {
		return l.options.Untrusted && !slices.Contains(trusted, param)
	}
	return l.options.Untrusted && len(l.options.Params) > len(trusted) && slices.Contains(l.computed, param)
}

// patternOf returns what stands for a parameter's text in a pattern, and whether any of it may come from outside.
func (l *loader) patternOf(param, text string) (pattern string, untrusted bool) {
	if l.isUntrusted(param) {
		return "word", true
	}
	if pattern, ok := l.patterns[param]; ok {
		return pattern, true
	}
	return text, false
}

// leavesFolder reports whether a text, read as a path, reaches further than its pattern does, which is the same text
// with a plain word in place of each untrusted value. Any text setting may be a path to the plugin that reads it.
func leavesFolder(text, pattern string) bool {
	return (isRooted(text) && !isRooted(pattern)) || stepsUp(text) > stepsUp(pattern) || climb(text) > climb(pattern)
}

func isSeparator(r rune) bool { return r == '/' || r == '\\' }

// isRooted knows every system's spelling, so that a request is judged alike on each.
func isRooted(path string) bool {
	if len(path) > 2 && path[1] == ':' {
		path = path[2:]
	}
	return strings.IndexFunc(path, isSeparator) == 0
}

func stepsUp(path string) (steps int) {
	for part := range strings.FieldsFuncSeq(path, isSeparator) {
		if part == ".." {
			steps++
		}
	}
	return steps
}

// climb returns how far above its start a path gets. A value of "." takes away a folder that a later ".." counted on.
func climb(path string) (highest int) {
	height := 0
	for part := range strings.FieldsFuncSeq(path, isSeparator) {
		if part == ".." {
			height++
		} else if part != "." {
			height--
		}
		highest = max(highest, height)
	}
	return highest
}

// choosesServer reports whether an untrusted value has turned a path into one at a server, which would be sent the
// node's login. An s3:// path names only a bucket.
func choosesServer(path *item) bool {
	scheme := place.Scheme(path.text)
	return path.pattern != "" && scheme != "" && scheme != "s3" && scheme != place.Scheme(path.pattern)
}
