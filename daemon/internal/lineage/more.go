package lineage

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// listing is causes of one role, which are told only when they are shown.
type listing struct {
	role  string
	count int
	cause func(i int) *Story
}

func (l listing) page(from int) (causes []*Story) {
	end := min(l.count, from+MostCauses)
	for i := from; i < end; i++ {
		causes = append(causes, l.cause(i))
		causes[i-from].Role = l.role
	}
	if end < l.count {
		causes = append(causes, &Story{Kind: KindMore, Role: l.role, Text: fmt.Sprintf("and %d more", l.count-end), rest: l, restFrom: end})
	}
	return causes
}

// GoesOn makes a story stand for the whole one, which the answer has no room for.
func (s *Story) GoesOn(whole func() *Story) *Story {
	s.Kind, s.Text, s.rest = KindMore, "the story goes on in node "+s.Node, listing{RoleValue, 1, func(int) *Story { return whole() }}
	return s
}

// Open returns the story itself, or the part of it that one of its [Story.More] names, or nil if none does.
//
// Such a name needs nothing to be kept. Each of its steps is the number of a story that stands for more, in the answer
// to the steps before, and the first cause to show of that story's listing.
func (t *Teller) Open(story *Story, more string) *Story {
	var before, last string // the steps before the last one, and the number in that
	for step := range strings.FieldsFuncSeq(more, func(r rune) bool { return r == '-' }) {
		var number, from int
		if _, err := fmt.Sscanf(step, "%d.%d", &number, &from); err != nil {
			return nil
		}
		var rest listing
		for i, cut := range story.cuts() {
			if i == number {
				rest = cut.rest
			}
		}
		if from < 0 || from >= rest.count {
			return nil
		}
		t.told = 0
		story = &Story{Kind: KindMore, Text: fmt.Sprintf("%d to %d of %d", from+1, min(from+MostCauses, rest.count), rest.count), Causes: rest.page(from)}
		before, last = strings.TrimSuffix(more, step), fmt.Sprint(number)
	}
	for i, cut := range story.cuts() {
		if cut.More = fmt.Sprintf("%s-%d.%d", more, i, cut.restFrom); more != "" && len(story.Causes) > MostCauses && cut == story.Causes[MostCauses] {
			cut.More = fmt.Sprintf("%s%s.%d", before, last, cut.restFrom) // the next page takes this one's place
		}
		cut.More = strings.TrimPrefix(cut.More, "-")
	}
	return story
}

// cuts gives the stories that stand for more, numbered from 1.
func (s *Story) cuts() iter.Seq2[int, *Story] {
	return func(yield func(int, *Story) bool) {
		count := 0
		var visit func(*Story) bool
		visit = func(s *Story) bool {
			if s.rest.count > 0 {
				count++
				return yield(count, s)
			}
			return !slices.ContainsFunc(s.Causes, func(cause *Story) bool { return !visit(cause) })
		}
		visit(s)
	}
}
