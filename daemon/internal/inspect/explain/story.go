package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// The kinds of story.
const (
	kindCell   = "cell"
	kindSource = "source"
	kindUnion  = "union"
	kindJoin   = "join"
	kindLookup = "lookup"
	kindWrite  = "write"
	kindStep   = "step"
	kindEmpty  = "empty"
	kindHidden = "hidden"
	kindMore   = "more"
)

// What a cause is to its story.
const (
	roleValue  = "value" // the story's value is a copy of it
	roleInput  = "input"
	roleKey    = "key"
	roleTest   = "test"
	roleBefore = "before"
	roleRow    = "row"
)

const mostStories, mostCauses, mostValueBytes = 300, 10, 400

// Story is one thing that happened to a cell, and what led to it.
type Story struct {
	Kind       string          `json:"kind" enum:"cell,source,union,join,lookup,write,step,empty,hidden,more"`
	Role       string          `json:"role,omitempty" enum:"value,input,key,test,before,row" doc:"What it is to the story above. That one's value is a copy of a value."`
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
	Causes     []*Story        `json:"causes,omitempty"`
	Problem    string          `json:"problem,omitempty" doc:"Only at the root. Why the node, a sink, writes none of its rows."`
}

// Origin is a row's place in a source.
type Origin struct {
	Source string `json:"source"`
	Unit   string `json:"unit"`
	Number int64  `json:"number"`
}

func (o Origin) String() string { return fmt.Sprintf("%s %d of %s", o.Unit, o.Number, o.Source) }

func (s *Story) add(role string, cause *Story) *Story {
	cause.Role, s.Causes = role, append(s.Causes, cause)
	return s
}

// addSome adds the first few of a number of causes.
func (s *Story) addSome(role string, count int, cause func(i int) *Story) *Story {
	for i := range min(count, mostCauses) {
		s.add(role, cause(i))
	}
	if count > mostCauses {
		s.add(role, &Story{Kind: kindMore, Text: fmt.Sprintf("and %d more", count-mostCauses)})
	}
	return s
}

// Question picks a cell. It has either a row, from 1, or an expression that is true of the row.
type Question struct {
	Node, Column string
	Row          int
	Where        string
}

// Why tells the story of a cell.
func (r *Run) Why(q Question) (_ *Story, err error) {
	defer catch(&err)
	s := r.target(q.Node)
	column, err := s.Schema().Lookup(q.Column)
	if column < 0 {
		return nil, mistakef("node %q has %v", q.Node, cmp.Or(err, fmt.Errorf("no columns")))
	}
	row, text := q.Row-1, ""
	if q.Where != "" {
		rows := must(r.matching(s, q.Where))
		if len(rows) == 0 {
			return nil, mistakef("no row of %q has %s; to see where one went, ask with --lost", q.Node, q.Where)
		}
		if row = rows[0]; len(rows) > 1 {
			text = fmt.Sprintf(", the first of %d that match", len(rows))
		}
	}
	if row < 0 || row >= s.Len() {
		return nil, mistakef("node %q has %d rows, counted from 1, so there is no row %d", q.Node, s.Len(), q.Row)
	}
	t, c := &teller{left: mostStories}, cell{stage: s, row: row, column: column}
	root := t.story(c, kindCell, fmt.Sprintf("row %d of %s%s", row+1, q.Node, text))
	root.Node, root.At, root.Style, root.Exceptions = q.Node, "", s.Column(column).Style(row), exceptionsOf(s.Batch, row)
	root.Problem = r.unwritten(q.Node)
	return root.add(roleValue, t.tell(c)), nil
}

// matching returns the rows of which a test is true.
func (r *Run) matching(s *stage, test string) (rows []int, _ error) {
	truths, err := evaluate(r.ctx, &step{info: r.info}, test, s.Batch)
	if err == nil && truths.Type() != table.Bool && truths.Type() != table.Null {
		err = fmt.Errorf("%s must be true or false, as in id == 7", test)
	}
	if err != nil {
		return nil, Mistake{err}
	}
	for row := range truths.Len() {
		if !truths.IsNull(row) && truths.Value(row).Bool() {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func exceptionsOf(rows *table.Batch, row int) (texts []string) {
	if rows.Exceptions() != nil {
		for _, exception := range rows.Exceptions()[row] {
			texts = append(texts, exception.Level.String()+": "+exception.Message)
		}
	}
	return texts
}

// teller keeps one answer to a length that can be read.
type teller struct{ left int }

func (t *teller) story(c cell, kind, text string) *Story {
	t.left--
	return &Story{Kind: kind, Text: text, Node: c.node, At: c.at, Row: c.row + 1, Column: c.name(), Value: show(c.value())}
}

func show(v table.Value) json.RawMessage {
	text := v.AppendJSON(nil)
	if len(text) > mostValueBytes {
		whole := v.String()
		text = table.TextValue(strings.ToValidUTF8(whole[:min(len(whole), mostValueBytes)], "") + "…").AppendJSON(nil)
	}
	return text
}

func (t *teller) tell(c cell) *Story {
	switch {
	case t.left <= 0:
		return t.story(c, kindMore, fmt.Sprintf("the story goes on in node %s; ask about it there", c.node))
	case c.tell != nil:
		return c.tell(t, c)
	case c.isSource:
		origin := c.originOf(c.row)
		story := t.story(c, kindSource, origin.String())
		story.Origin, story.At = origin, ""
		return story
	}
	return t.follow(c, c.links[0])
}

// follow says nothing of a stage that only hands a cell on under its name.
func (t *teller) follow(c cell, l link) *Story {
	if l.columns[c.column] < 0 {
		return t.story(c, kindEmpty, c.what+" added the column")
	}
	if before := c.through(l); before.name() != c.name() {
		return t.story(c, kindStep, c.what).add(roleValue, t.tell(before))
	}
	return t.tell(c.through(l))
}

func (s *stage) originOf(row int) *Origin {
	after := sort.Search(len(s.citations), func(i int) bool { return s.citations[i].Row > int64(row) })
	if after == 0 {
		return &Origin{Source: fmt.Sprintf("node %s (%s)", s.node, s.what), Unit: "row", Number: int64(row + 1)}
	}
	c := s.citations[after-1]
	return &Origin{Source: strings.Join(strings.Fields(c.Source), " "), Unit: c.Unit, Number: c.Number + int64(row) - c.Row}
}

// tellRow names the source's row that a row began as.
func tellRow(s *stage, row int) *Story {
	for !s.isSource {
		at := slices.IndexFunc(s.links, func(l link) bool { return len(l.rowsOf(row)) > 0 })
		if at < 0 {
			return &Story{Kind: kindHidden, Node: s.node, At: s.at, Text: s.what + " made the row, and does not say from which"}
		}
		s, row = s.links[at].from, s.links[at].rowsOf(row)[0]
	}
	return &Story{Kind: kindSource, Node: s.node, Origin: s.originOf(row), Text: s.originOf(row).String()}
}
