package join

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// partners is what a search of the whole other side finds for one row.
type partners struct {
	byKey   int // rows whose keys match
	nearest int // the one of them that where misses by the least, if it passes none
	best    int // of those that pass, or -1
}

func (s traced) schemas() [2]table.Schema {
	return [2]table.Schema{s.Links[0].From.Schema(), s.Links[1].From.Schema()}
}

// withCondition binds where and closest for the question at hand.
func (s traced) withCondition() condition {
	return lineage.Must(s.settings.bindCondition(s.step.Ctx, s.step, s.schemas()))
}

func (s traced) partnersOf(side, row int) partners {
	c, other := s.withCondition(), 1-side
	defer c.close()
	var rows [2]*table.Batch
	rows[side] = s.Links[side].From.Row(row)
	found, leastMiss, bestScore := partners{nearest: -1, best: -1}, math.Inf(1), table.Value{}
	own, ofWhere, err := c.shares(side, rows[side])
	lineage.Must(0, err)
	for first, batch := range s.Links[other].From.Batches() {
		rows[other] = batch
		shares, _, err := c.shares(other, batch)
		lineage.Must(0, err)
		var pairs rowPairs
		for _, at := range s.sameKey(side, row, first, batch.Len()) {
			miss := 0.0
			for d := range ofWhere {
				miss += max(0, own[d][0]+shares[d][at])
			}
			if found.byKey++; miss < leastMiss || found.nearest < 0 {
				found.nearest, leastMiss = first+int(at), miss
			}
			if miss == 0 {
				pairs.add(side, 0, at)
			}
		}
		pairs = lineage.Must(c.passing(rows, pairs))
		scores := lineage.Must(c.scores(rows, pairs))
		for i, at := range pairs[other] {
			if scores == nil {
				found.best = first + int(at)
				return found
			}
			if found.best < 0 || compareScores(scores.Value(i), bestScore) < 0 {
				found.best, bestScore = first+int(at), scores.Value(i)
			}
		}
	}
	return found
}

// sameKey returns those of n rows of the other side, counted from first, whose keys match a row's.
func (s traced) sameKey(side, row, first, n int) (rows []int32) {
	if rows = countTo(n); len(s.settings.Keys) == 0 {
		return rows
	}
	for i := range rows {
		rows[i] += int32(first)
	}
	own, other := s.keys()[side], s.keys()[1-side]
	found := table.NewIndex(own.Of(own.Rows.Row(row))...).Find(other.Of(other.Rows.Take(rows))...)
	rows = rows[:0]
	for at, key := range found {
		if key >= 0 {
			rows = append(rows, int32(at))
		}
	}
	return rows
}

// miss says why a row of one side has no match on the other.
func (s traced) miss(side, row int) string {
	other, found := 1-side, partners{}
	if s.settings.picksPairs() {
		found = s.partnersOf(side, row)
	}
	switch {
	case found.byKey == 0 && len(s.settings.Keys) > 0:
		return s.keys()[other].Miss(s.keys()[side].At(row))
	case found.byKey == 0:
		return s.Links[other].Name + " has no rows"
	case found.best >= 0:
		return s.outdone(side, row, found.best)
	}
	among := s.Links[other].Name
	if len(s.settings.Keys) > 0 {
		among += " with " + s.keys()[other].Describe(s.keys()[side].At(row))
	}
	return fmt.Sprintf("no row of %s passes where; this row%s and row %d%s fail %s", among, s.testedCells(side, row),
		found.nearest+1, s.testedCells(other, found.nearest), s.failedTest(pairOf(side, row, found.nearest)))
}

func pairOf(side, own, other int) (pair [2]int) {
	pair[side], pair[1-side] = own, other
	return pair
}

func (s traced) rowsOf(pair [2]int) ([2]*table.Batch, rowPairs) {
	return [2]*table.Batch{s.Links[0].From.Row(pair[0]), s.Links[1].From.Row(pair[1])}, rowPairs{{0}, {0}}
}

// failedTest returns the first part of where that a pair fails.
func (s traced) failedTest(pair [2]int) string {
	where, _, _ := s.settings.pairExpressions(s.step.Info())
	for _, test := range where.Conditions() {
		c := condition{where: lineage.Must(test.BindTest(s.step.Ctx, s.step, s.schemas()))}
		passed, err := c.passing(s.rowsOf(pair))
		if c.close(); err == nil && passed.len() == 0 {
			return test.String()
		}
	}
	return where.String()
}

func (s traced) testedColumns(side int) []int {
	c := s.withCondition()
	defer c.close()
	return c.columns(side)
}

// testedCells words the cells of a row that where and closest read.
func (s traced) testedCells(side, row int) string {
	var cells []string
	for _, at := range s.testedColumns(side) {
		from := s.Links[side].From
		cells = append(cells, fmt.Sprintf("%s %s", from.Schema()[at].Name, lineage.Show(from.Value(row, at))))
	}
	if cells == nil {
		return ""
	}
	return " (" + strings.Join(cells, ", ") + ")"
}

func (s traced) score(pair [2]int) table.Value {
	c := s.withCondition()
	defer c.close()
	if scores := lineage.Must(c.scores(s.rowsOf(pair))); scores != nil {
		return scores.Value(0)
	}
	return table.Value{}
}

// outdone says which row was preferred to one that passes with a row of the other side.
func (s traced) outdone(side, row, wanted int) string {
	rival := s.matchOf(1-side, wanted)
	own, rivals := s.score(pairOf(side, row, wanted)), s.score(pairOf(side, rival, wanted))
	why := "comes first"
	if compareScores(rivals, own) < 0 {
		why = fmt.Sprintf("is closer (%s against %s)", lineage.Show(rivals), lineage.Show(own))
	} else if rival > row || compareScores(rivals, own) > 0 {
		why = "was still free"
	}
	return fmt.Sprintf("its best match, row %d of %s, went to row %d of %s, which %s", wanted+1, s.Links[1-side].Name, rival+1, s.Links[side].Name, why)
}

// matchOf returns the first row that the join paired with one that has a match.
func (s traced) matchOf(side, row int) int {
	if s.settings.filters() && !s.settings.OneToOne {
		return s.partnersOf(side, row).best
	}
	for _, origin := range s.pairs().Origins() {
		if pair := [2]int{int(origin.Row) - 1, int(origin.Table) - 1}; pair[side] == row {
			return pair[1-side]
		}
	}
	return -1
}

// replayPairs makes the rows whose origins are the pairs, which a semi or anti join's own do not show.
func (s traced) replayPairs() *lineage.Table {
	if !s.settings.filters() {
		return s.Table
	}
	var settings map[string]any
	decoder := json.NewDecoder(strings.NewReader(string(s.step.Settings)))
	decoder.UseNumber()
	lineage.Must(0, decoder.Decode(&settings))
	settings["joinType"] = "inner"
	if left := s.schemas()[0]; len(left) > 0 {
		settings["outputFields"] = []map[string]string{{"side": leftSide, "field": left[0].Name}}
	}
	numbered := map[string]table.Reader{leftSide: s.Links[0].From.Numbered(1), rightSide: s.Links[1].From.Numbered(1)}
	return s.step.Replay(lineage.Must(json.Marshal(settings)), nil, numbered)[sdk.Out]
}

// dropped says why a row of one side is not in the output.
func (s traced) dropped(side, row int) string {
	switch {
	case s.settings.filters() && side == 1:
		return fmt.Sprintf("this %s join gives only rows of %s", s.settings.JoinType, s.Links[0].Name)
	case s.settings.JoinType == "anti":
		return "an anti join keeps the rows with no match, and " + s.matched(0, row, s.matchOf(0, row), "its")
	}
	return s.miss(side, row)
}

// matched words a pair, from one of its rows, which is "its" or "whose".
func (s traced) matched(side, row, otherRow int, whose string) string {
	subject := whose + " row"
	if len(s.settings.Keys) > 0 {
		subject = whose + " " + s.keys()[side].Describe(s.keys()[side].At(row))
	} else if cells := s.testedCells(side, row); cells != "" {
		subject = whose + " " + cells[2:len(cells)-1]
	}
	text := fmt.Sprintf("%s matched row %d of %s", subject, otherRow+1, s.Links[1-side].Name)
	where, closest, _ := s.settings.pairExpressions(s.step.Info())
	if where != nil {
		text += fmt.Sprintf(", and the pair passed %s", where)
	}
	if closest != nil {
		text += fmt.Sprintf("; %s is %s, the least", closest, lineage.Show(s.score(pairOf(side, row, otherRow))))
		if s.settings.OneToOne {
			text += " among the rows still free"
		}
	}
	return text
}

// addTested adds the stories of the cells that where and closest read in a row.
func (s traced) addTested(t *lineage.Teller, story *lineage.Story, side, row int) {
	for _, at := range s.testedColumns(side) {
		story.Add(lineage.RoleTest, t.Tell(lineage.Cell{Stage: s.Links[side].From, Row: row, Column: at}))
	}
}

// tellKept is for a cell of a semi or anti join.
func (s traced) tellKept(t *lineage.Teller, c lineage.Cell) *lineage.Story {
	own := s.Links[0]
	row := own.Row(c.Row)
	if own.Columns[c.Column] < 0 {
		return t.Story(c, lineage.KindEmpty, own.Name+" has no columns")
	}
	kept := fmt.Sprintf("%s kept row %d of %s, ", s.What, row+1, own.Name)
	if s.settings.JoinType == "anti" {
		return t.Story(c, lineage.KindJoin, kept+"since "+s.miss(0, row)).Add(lineage.RoleValue, t.Tell(c.Through(own)))
	}
	match := s.matchOf(0, row)
	return t.Story(c, lineage.KindJoin, kept+s.matched(0, row, match, "whose")).Add(lineage.RoleValue, t.Tell(c.Through(own))).
		Add(lineage.RoleRow, lineage.TellRow(s.Links[1].From, match))
}
