package explain

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/weft/weft/daemon/internal/lineage"
)

// Question picks a cell. It has either a row, from 1, or an expression that is true of the row.
type Question struct {
	Node, Column string
	Row          int
	Where        string
	More         string // asks for a part that the story left out
}

// Why tells the story of a cell.
func (r *Run) Why(q Question) (_ *Story, err error) {
	defer catch(&err)
	s := r.stage(r.target(q.Node))
	column, err := s.Schema().Lookup(q.Column)
	if column < 0 {
		return nil, mistakef("node %q has %v", q.Node, cmp.Or(err, errors.New("no columns")))
	}
	row, text := q.Row-1, ""
	if q.Where != "" {
		rows, count, err := r.matching(s.Table, q.Where, 1)
		if err != nil {
			return nil, err
		} else if count == 0 {
			return nil, mistakef("no row of %q has %s; to see where one went, ask with --lost", q.Node, q.Where)
		}
		if row = rows[0]; count > 1 {
			text = fmt.Sprintf(", the first of %d that match", count)
		}
	}
	if row < 0 || row >= s.Len() {
		return nil, mistakef("node %q has %d rows, counted from 1, so there is no row %d", q.Node, s.Len(), q.Row)
	}
	t, c := &lineage.Teller{}, lineage.Cell{Stage: s, Row: row, Column: column}
	root := t.Story(c, lineage.KindCell, fmt.Sprintf("row %d of %s%s", row+1, q.Node, text))
	root.Node, root.At, root.Style, root.Exceptions = q.Node, "", s.Row(row).Column(column).Style(0), lineage.ExceptionsOf(s.Row(row), 0)
	root.Problem = r.unwritten(q.Node)
	story := t.Open(root.Add(lineage.RoleValue, t.Tell(c)), q.More)
	if story == nil {
		return nil, mistakef("this cell's story has no part %.40q; ask without it, and take one from that answer", q.More)
	}
	return story, nil
}

// matching counts the rows of which a test is true, and returns the first few.
func (r *Run) matching(in *lineage.Table, test string, most int) (rows []int, count int, err error) {
	err = r.eachMatching(in, test, func(row int) {
		if count++; count <= most {
			rows = append(rows, row)
		}
	})
	return rows, count, err
}
