package question

import (
	"errors"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/sdk"
)

func init() {
	register(Preview{})
	register(Page{})
	register(Why{})
	register(Lost{})
	register(Onward{})
	register(Lineage{})
	register(Diff{})
	register(Changes{})
}

// Preview asks for some of a node's rows, and a profile of them all.
type Preview struct {
	Node, Side    string
	Offset, Limit int
}

func (q Preview) UpTo() string { return q.Node }

func (q Preview) Answer(runs []*explain.Run) (explain.Preview, error) {
	return runs[0].Preview(q.Node, q.Side, q.Offset, q.Limit)
}

// Page asks for some of the rows of a view.
type Page explain.Paging

func (q Page) UpTo() string { return q.Node }

func (q Page) Answer(runs []*explain.Run) (explain.Page, error) {
	return runs[0].Page(explain.Paging(q))
}

// Why asks for a cell's story.
type Why explain.Question

func (q Why) UpTo() string { return q.Node }

func (q Why) check() error {
	if q.Row != 0 && q.Where != "" {
		return errors.New("pick the row by its number or by a test, not both")
	}
	return nil
}

func (q Why) Answer(runs []*explain.Run) (*explain.Story, error) {
	return runs[0].Why(explain.Question(q))
}

// Lost asks where the sources' rows of which a test is true went on their way to a node.
type Lost struct{ Node, Where string }

func (q Lost) UpTo() string { return q.Node }

func (q Lost) Answer(runs []*explain.Run) (explain.Fates, error) {
	return runs[0].Lost(q.Node, q.Where)
}

// Onward asks where a row of a node went.
type Onward struct {
	Node string
	Row  int
}

func (Onward) UpTo() string { return "" }

func (q Onward) Answer(runs []*explain.Run) ([]explain.Destination, error) {
	return runs[0].Onward(q.Node, q.Row)
}

// Lineage asks which columns feed each column of the outputs.
type Lineage struct{}

// Outputs answers a [Lineage].
type Outputs struct {
	Lineage []explain.Lineage
	Targets map[string][]sdk.Target // by node
	Failed  bool
}

func (Lineage) UpTo() string { return "" }

func (Lineage) Answer(runs []*explain.Run) (Outputs, error) {
	return Outputs{runs[0].Lineage(), runs[0].Targets(), runs[0].Failed()}, nil
}

// Diff asks how a node's rows differ between two runs.
type Diff explain.Comparison

func (q Diff) UpTo() string { return q.Node }

func (q Diff) Answer(runs []*explain.Run) (explain.Diff, error) {
	return explain.Compare([2]*explain.Run(runs), explain.Comparison(q))
}

// Changes is a [Diff] of every output, unless it names one.
type Changes explain.Comparison

func (Changes) UpTo() string { return "" }

func (q Changes) Answer(runs []*explain.Run) (explain.Changes, error) {
	return explain.CompareOutputs([2]*explain.Run(runs), explain.Comparison(q))
}
