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
	RowCount      int       `json:"rowCount"`
	Columns       []Profile `json:"columns"`
	Rows          []Row     `json:"rows"`
	ExceptionRows int       `json:"exceptionRows,omitempty" doc:"How many of the rows have an exception."`
	Join          *Matching `json:"join,omitempty"`
	Problem       string    `json:"problem,omitempty" doc:"Why the node, a sink, writes none of its rows."`
	Sheets        []string  `json:"sheets,omitempty" doc:"The tables of a sink that writes several. The rows are the first's, unless NODE.HANDLE names another."`
	Raised        []Raised  `json:"raised,omitempty" doc:"By the node and those before it, whether or not their rows are still here."`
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
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Nulls     int      `json:"nulls"`
	Distinct  int      `json:"distinct"`
	Min       *string  `json:"min,omitempty"`
	Max       *string  `json:"max,omitempty"`
	Histogram []int    `json:"histogram,omitempty" doc:"Counts, of the commonest values or else of equal steps from min to max."`
	Commonest []string `json:"commonest,omitempty" doc:"Of a text or a bool with at most 1,000 values."`
}

// Row has its cells as texts, so that no reader rounds them.
type Row struct {
	Number     int                     `json:"number"`
	Cells      []*string               `json:"cells"`
	Styles     map[string]*table.Style `json:"styles,omitempty" doc:"By column."`
	Exceptions []string                `json:"exceptions,omitempty"`
	Cut        []int                   `json:"cut,omitempty" doc:"The cells, from 0, of which this has only the start."`
	NearMiss   string                  `json:"nearMiss,omitempty" doc:"For a row that matches none of a join's other side, the key that it nearly matches."`
}

// Preview returns up to limit rows of NODE or NODE.PORT, after the first offset. A side, "left" or "right", shows that
// input of a join in place of its output.
func (r *Run) Preview(node, side string, offset, limit int) (p Preview, err error) {
	defer catch(&err)
	at, shown := r.placesOf(node, side)
	rows := r.shown(shown)
	p = Preview{RowCount: rows.Len(), Columns: r.profiles(rows), Rows: pageOf(rows, offset, limit), Problem: r.unwritten(node)}
	p.Sheets, p.Raised = sheetsOf(at.node), r.raisedUpTo(at.node)
	p.Join = r.matchingOf(at)
	for _, batch := range rows.Batches() {
		for _, own := range batch.Exceptions() {
			p.ExceptionRows += min(len(own), 1)
		}
	}
	return p, nil
}

// Table returns all the rows of NODE or NODE.PORT in memory.
func (r *Run) Table(node string) (_ *table.Batch, err error) {
	defer catch(&err)
	return table.ReadAll(r.table(r.target(node)).Reader())
}

// rowOf takes a batch of that one row.
func rowOf(cells *table.Batch, row int, isWhole bool) Row {
	shown := Row{Number: row + 1, Exceptions: lineage.ExceptionsOf(cells, 0), Cells: []*string{}, Styles: map[string]*table.Style{}}
	for i, field := range cells.Schema() {
		v := cells.Column(i).Value(0)
		text := display(v)
		if isCut := text != nil && *text != wholeText(v); isCut && isWhole {
			text = new(strings.Clone(wholeText(v)))
		} else if isCut {
			shown.Cut = append(shown.Cut, i)
		}
		shown.Cells = append(shown.Cells, text)
		if style := cells.Column(i).Style(0); style != nil {
			shown.Styles[field.Name] = style
		}
	}
	return shown
}

// display keeps only the start of a long text.
func display(v table.Value) *string {
	const longest = 4096
	if v.IsNull() {
		return nil
	}
	return new(strings.Clone(excerpt.Cut(wholeText(v), longest)))
}

// wholeText keeps a decimal's zeros.
func wholeText(v table.Value) string {
	if v.Type() == table.Decimal {
		return v.Decimal().String()
	}
	return v.String()
}
