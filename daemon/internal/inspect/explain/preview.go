package explain

import (
	"strings"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/inspect/record"
	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

// Preview is some of a node's rows, and a profile of them all.
type Preview struct {
	RowCount int       `json:"rowCount"`
	Columns  []Profile `json:"columns"`
	Rows     []Row     `json:"rows"`
	Join     *Matching `json:"join,omitempty"`
	Problem  string    `json:"problem,omitempty" doc:"Why the node, a sink, writes none of its rows."`
	Sheets   []string  `json:"sheets,omitempty" doc:"The tables of a sink that writes several. The rows are the first's, unless NODE.HANDLE names another."`
	Raised   []Raised  `json:"raised,omitempty" doc:"By the node and those before it, whether or not their rows are still here."`
}

// Raised is the exceptions of one node.
type Raised struct {
	Node string `json:"node"`
	engine.ExceptionReport
}

func (r *Run) raisedUpTo(node *record.Node) (all []Raised) {
	behind := r.behind(node)
	for _, n := range r.recording.Nodes {
		if behind[n.ID] && n.Exceptions != nil {
			all = append(all, Raised{n.ID, *n.Exceptions})
		}
	}
	return all
}

// Profile describes a column. Lists, json and bytes have no range.
type Profile struct {
	Name     string  `json:"name"`
	Type     string  `json:"type"`
	Nulls    int     `json:"nulls"`
	Distinct int     `json:"distinct"`
	Min      *string `json:"min,omitempty"`
	Max      *string `json:"max,omitempty"`
}

// Row has its cells as texts, so that no reader rounds them.
type Row struct {
	Number     int                     `json:"number"`
	Cells      []*string               `json:"cells"`
	Styles     map[string]*table.Style `json:"styles,omitempty" doc:"By column."`
	Exceptions []string                `json:"exceptions,omitempty"`
}

// Preview returns up to limit rows of NODE or NODE.PORT, after the first offset.
func (r *Run) Preview(node string, offset, limit int) (p Preview, err error) {
	defer catch(&err)
	at := r.target(node)
	rows := r.shown(at)
	p = Preview{RowCount: rows.Len(), Columns: r.profiles(rows), Rows: pageOf(rows, offset, limit), Problem: r.unwritten(node)}
	p.Sheets, p.Raised = sheetsOf(at.node), r.raisedUpTo(at.node)
	for i := 0; i <= at.operation && p.Join == nil; i++ {
		if s := r.newStep(at.node, i); s.recorded.Tables == nil {
			if matcher, ok := s.builtIn().(lineage.Matcher); ok {
				p.Join = r.matchingOf(matcher.MatchedKeys(s.Step))
			}
		}
	}
	return p, nil
}

// Table returns all the rows of NODE or NODE.PORT in memory.
func (r *Run) Table(node string) (_ *table.Batch, err error) {
	defer catch(&err)
	return table.ReadAll(r.table(r.target(node)).Reader())
}

func pageOf(rows *lineage.Table, offset, limit int) []Row {
	shown := []Row{}
	for row := offset; row < rows.Len() && len(shown) < limit; row++ {
		shown = append(shown, rowOf(rows.Row(row), row))
	}
	return shown
}

// rowOf takes a batch of that one row.
func rowOf(cells *table.Batch, row int) Row {
	shown := Row{Number: row + 1, Exceptions: lineage.ExceptionsOf(cells, 0), Cells: []*string{}, Styles: map[string]*table.Style{}}
	for i, field := range cells.Schema() {
		shown.Cells = append(shown.Cells, display(cells.Column(i).Value(0)))
		if style := cells.Column(i).Style(0); style != nil {
			shown.Styles[field.Name] = style
		}
	}
	return shown
}

// display keeps a decimal's zeros, and only the start of a long text.
func display(v table.Value) *string {
	const longest = 4096
	switch {
	case v.IsNull():
		return nil
	case v.Type() == table.Decimal:
		return new(v.Decimal().String())
	}
	return new(strings.Clone(excerpt.Cut(v.String(), longest)))
}
