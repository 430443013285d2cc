package lineage

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

// The kinds of story.
const (
	KindCell   = "cell"
	KindSource = "source"
	KindUnion  = "union"
	KindJoin   = "join"
	KindLookup = "lookup"
	KindWrite  = "write"
	KindStep   = "step"
	KindEmpty  = "empty"
	KindHidden = "hidden"
	KindShare  = "share"
	KindMore   = "more"
)

// What a cause is to its story.
const (
	RoleValue  = "value" // the story's value is a copy of it
	RoleInput  = "input"
	RoleKey    = "key"
	RoleTest   = "test"
	RoleBefore = "before"
	RoleRow    = "row"
	RoleShare  = "share" // what one source adds to a total
)

// MostCauses is how many causes of one kind a story lists.
const MostCauses = 10

const mostStories, mostValueBytes = 300, 400

// Story is one thing that happened to a cell, and what led to it.
type Story struct {
	Kind       string          `json:"kind" enum:"cell,source,union,join,lookup,write,step,empty,hidden,share,more"`
	Role       string          `json:"role,omitempty" enum:"value,input,key,test,before,row,share" doc:"What it is to the story above. That one's value is a copy of a value."`
	Text       string          `json:"text"`
	Node       string          `json:"node,omitempty"`
	At         string          `json:"at,omitempty" doc:"The workflow's file and line."`
	Row        int             `json:"row,omitempty" doc:"From 1, in the table as it is at this point."`
	Column     string          `json:"column,omitempty"`
	Value      json.RawMessage `json:"value,omitempty" doc:"A long one is a text of its start."`
	Old        json.RawMessage `json:"old,omitempty" doc:"What a write replaced."`
	Origin     *Origin         `json:"origin,omitempty"`
	Style      *table.Style    `json:"style,omitempty"`
	Exceptions []string        `json:"exceptions,omitempty"`
	Wires      []Wire          `json:"wires,omitempty" doc:"Those that the value passed on its way to the story above."`
	Causes     []*Story        `json:"causes,omitempty"`
	Problem    string          `json:"problem,omitempty" doc:"Only at the root. Why the node, a sink, writes none of its rows."`
	More       string          `json:"more,omitempty" doc:"Ask the same question with this to get what is left out here, as the causes of the answer."`

	// A story of KindMore stands for the causes of a listing from one on.
	rest     listing
	restFrom int
	members  *Members
	stage    *Stage
}

// Origin is a row's place in a source.
type Origin struct {
	Source string `json:"source"`
	Unit   string `json:"unit"`
	Number int64  `json:"number"`
}

func (o Origin) String() string { return fmt.Sprintf("%s %d of %s", o.Unit, o.Number, o.Source) }

// Stage returns that of the cell which the story is about, or nil.
func (s *Story) Stage() *Stage { return s.stage }

// Add adds a cause, and returns the story.
func (s *Story) Add(role string, cause *Story) *Story {
	cause.Role, s.Causes = role, append(s.Causes, cause)
	return s
}

// AddSome adds the first few of a number of causes.
func (s *Story) AddSome(role string, count int, cause func(i int) *Story) *Story {
	s.Causes = append(s.Causes, listing{role, count, cause}.page(0)...)
	return s
}

// Teller keeps one answer to a length that can be read. The zero Teller is ready.
type Teller struct{ told int }

// IsSpent reports whether the answer is as long as it may be.
func (t *Teller) IsSpent() bool { return t.told >= mostStories }

// Story starts the story of a cell.
func (t *Teller) Story(c Cell, kind, text string) *Story {
	return t.Count(&Story{Kind: kind, Text: text, Node: c.Stage.Node, At: c.Stage.At, Row: c.Row + 1, Column: c.Name(), Value: Show(c.Value()), stage: c.Stage})
}

// Count takes note of a story that is about no cell of a stage.
func (t *Teller) Count(story *Story) *Story {
	t.told++
	return story
}

// Show returns a value as a story has it.
func Show(v table.Value) json.RawMessage {
	text := v.AppendJSON(nil)
	if len(text) > mostValueBytes {
		text = table.TextValue(excerpt.Cut(v.String(), mostValueBytes)).AppendJSON(nil)
	}
	return text
}

// Tell returns the whole story of a cell.
func (t *Teller) Tell(c Cell) *Story {
	switch s := c.Stage; {
	case s.Wire != nil:
		story := t.Tell(c.Through(s.Links[0]))
		story.Wires = append(story.Wires, *s.Wire)
		return story
	case t.IsSpent():
		return t.Story(c, KindMore, "").GoesOn(func() *Story { return t.Tell(c) })
	case s.Tell != nil:
		return s.Tell(t, c)
	case s.IsSource:
		origin := s.OriginOf(c.Row)
		story := t.Story(c, KindSource, origin.String())
		story.Origin, story.At = origin, ""
		return story
	}
	return t.Follow(c, c.Stage.Links[0])
}

// Follow says nothing of a stage that only hands a cell on under its name.
func (t *Teller) Follow(c Cell, l Link) *Story {
	if l.Columns[c.Column] < 0 {
		return t.Story(c, KindEmpty, c.Stage.What+" added the column")
	}
	if before := c.Through(l); before.Name() != c.Name() {
		return t.Story(c, KindStep, c.Stage.What).Add(RoleValue, t.Tell(before))
	}
	return t.Tell(c.Through(l))
}

// AddRows adds where some rows of a stage began.
func (s *Story) AddRows(from *Stage, rows []int32) *Story {
	return s.AddSome(RoleRow, len(rows), func(i int) *Story { return TellRow(from, int(rows[i])) })
}

// TellRow names the source's row that a row began as.
func TellRow(s *Stage, row int) *Story {
	var wires []Wire
	for !s.IsSource {
		at := slices.IndexFunc(s.Links, func(l Link) bool { return l.Row(row) >= 0 })
		if at < 0 {
			return &Story{Kind: KindHidden, Node: s.Node, At: s.At, Wires: wires, Text: s.What + " made the row, and does not say from which"}
		}
		if l := s.Links[at]; l.Groups != nil {
			if members := l.Groups.Members(l.Row(row)); len(members) > 1 {
				story := &Story{Kind: KindStep, Node: s.Node, At: s.At, Wires: wires, Text: fmt.Sprintf("%s made it of %d rows", s.What, len(members))}
				return story.AddRows(l.From, members)
			}
		}
		if s.Wire != nil {
			wires = slices.Insert(wires, 0, *s.Wire)
		}
		s, row = s.Links[at].From, s.Links[at].Row(row)
	}
	return &Story{Kind: KindSource, Node: s.Node, Origin: s.OriginOf(row), Wires: wires, Text: s.OriginOf(row).String()}
}
