// Package glob matches paths with patterns. Beyond filepath.Match, ** stands for any folders, [!a] is [^a] as in shells,
// and a hidden name is matched only by a pattern that starts as it does.
//
// doublestar would change what a workflow reads: it takes braces in a name for alternatives, matches a spreadsheet's
// lock file, and cannot say which names it left out only for their letter case. The tests have each case.
package glob

import (
	"fmt"
	"path"
	"strings"
	"unicode"
)

const anyFolders = "**"

// ErrBadPattern is the error of a malformed pattern.
var ErrBadPattern = path.ErrBadPattern

// IsPattern reports whether a path has a wildcard.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// Matches goes by the names alone, which have slashes.
func Matches(pattern, name string) bool {
	return matches(pattern, name, func(step string) string { return step })
}

// MatchesInAnyCase is [Matches], where letter case counts only inside brackets.
func MatchesInAnyCase(pattern, name string) bool { return matches(pattern, name, inAnyCase) }

// inAnyCase puts each letter of a step in a set with its other case. One that is in a set already says which is meant.
func inAnyCase(step string) string {
	var loose strings.Builder
	inSet, escaped := false, false
	for _, r := range step {
		if upper, lower := unicode.ToUpper(r), unicode.ToLower(r); upper != lower && !inSet && !escaped {
			loose.WriteString(string([]rune{'[', r, upper, lower, ']'}))
		} else {
			loose.WriteRune(r)
		}
		if !escaped && (r == '[' || r == ']') {
			inSet = r == '['
		}
		escaped = r == '\\' && !escaped
	}
	return loose.String()
}

// OtherCaseMessage says that a pattern leaves a name out, and how to settle that.
func OtherCaseMessage(pattern, name string) string {
	return fmt.Sprintf("%s leaves out %q only for its letter case; rename that file, or write each letter that differs as a set: [cC] takes either case, and [c] only that one", pattern, name)
}

func matches(pattern, name string, loosen func(step string) string) bool {
	steps, names := stepsOf(strings.Split(pattern, "/")), strings.Split(name, "/")
	// ends[i] says whether the steps so far can take the first i names.
	ends := make([]bool, len(names)+1)
	ends[0] = true
	for _, step := range steps {
		next := make([]bool, len(ends))
		for i := range ends {
			if step == anyFolders {
				next[i] = ends[i] || (i > 0 && next[i-1] && !hides(step, names[i-1]))
			} else if i > 0 && ends[i-1] {
				fits, _ := matchStep(loosen(step), names[i-1])
				next[i] = step == names[i-1] || (fits && names[i-1] != "" && !hides(step, names[i-1]))
			}
		}
		ends = next
	}
	return ends[len(names)]
}

// stepsOf lets a ** at the end stand for the files in those folders.
func stepsOf(steps []string) []string {
	if len(steps) > 0 && steps[len(steps)-1] == anyFolders {
		return append(steps, "*")
	}
	return steps
}

func matchStep(step, name string) (bool, error) {
	return path.Match(strings.ReplaceAll(step, "[!", "[^"), name)
}

// hides covers uploads in progress, and the lock file that a spreadsheet keeps beside an open workbook.
func hides(step, name string) bool {
	return (strings.HasPrefix(name, ".") && !strings.HasPrefix(step, ".")) || (strings.HasPrefix(name, "~$") && !strings.HasPrefix(step, "~"))
}
