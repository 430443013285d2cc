package xlsx

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/weft/weft/plugins/internal/layout"
)

// readTotals returns the rows that the tables on a sheet declare as their totals.
func (a *archive) readTotals(sheet string) (totals []Range, _ error) {
	own, err := a.linksOf(sheet)
	if err != nil {
		return nil, err
	}
	for _, l := range own {
		if path.Base(l.Type) != "table" {
			continue
		}
		var declared struct {
			Cells string `xml:"ref,attr"`
			Rows  int    `xml:"totalsRowCount,attr"`
		}
		if err := a.decode(l.Target, &declared); err != nil {
			return nil, err
		}
		if cells, err := ParseRange(declared.Cells); err == nil && declared.Rows > 0 && cells.last.row > 0 {
			cells.first.row = cells.last.row - declared.Rows + 1
			totals = append(totals, cells)
		}
	}
	return totals, nil
}

var sumFormula = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[+=]?(?:SUM\(|SUBTOTAL\((?:9|109),\s*)([$A-Z\d]+:[$A-Z\d]+)\)$`)
})

// sumsFrom returns the first row of a formula that sums cells above it in its own column, or 0.
func sumsFrom(formula []byte, at place) int {
	match := sumFormula().FindSubmatch(formula)
	if match == nil {
		return 0
	}
	cells, err := ParseRange(string(match[1]))
	if err != nil || cells.first.column != at.column || cells.last.column != at.column || cells.last.row >= at.row {
		return 0
	}
	return cells.first.row
}

// isDeclaredTotal reports whether all of a row's values lie in the totals row of a table.
func (r *reader) isDeclaredTotal(last row) bool {
	return slices.ContainsFunc(r.totals, func(total Range) bool {
		return !slices.ContainsFunc(last.entries, func(e entry) bool { return e.isFilled() && !total.holds(e.place) })
	})
}

// finish adds the last rows, which were held back since one may be the total.
func (r *reader) finish() error {
	rows := r.tail
	if len(rows) == 0 {
		return nil
	}
	outlined := outline(rows, r.left, r.top)
	last := len(rows) - 1
	sumsAll := func(e entry) bool { return e.sumsFrom > 0 && e.sumsFrom <= r.firstRow && r.firstRow < e.row }
	if slices.ContainsFunc(rows[last].entries, sumsAll) {
		r.log.Info(r.name + ": " + layout.TotalSkipped(outlined[last]))
		return r.addAll(rows[:last])
	}
	at := layout.FindTotal(outlined)
	if at < 0 || len(r.columns) < 2 {
		return r.addAll(rows)
	}
	if err := r.addAll(rows[:at]); err != nil {
		return err
	}
	isTotal, doubt := r.sums.Judge(outlined, at)
	if doubt != nil {
		return r.failf(place{rows[at].number, r.left}, "%s", doubt.Message)
	}
	if isTotal {
		r.log.Info(r.name + ": " + layout.TotalSkipped(outlined[at]))
		return nil
	}
	return r.addAll(rows[at:])
}

func (r *reader) addAll(rows []row) error {
	for _, row := range rows {
		if err := r.add(row); err != nil {
			return err
		}
	}
	return nil
}

// take adds a row below the header, unless it is no data. It holds back the last few.
func (r *reader) take(next row) error {
	findsTotal := r.Layout.SkipFooter == nil && r.Range.last.row == 0
	switch {
	case r.repeatsHeader(next):
		r.repeated = append(r.repeated, next.number)
		return nil
	case !findsTotal:
		return r.add(next)
	case r.isDeclaredTotal(next):
		r.log.Info(r.name + ": " + layout.TotalSkipped(outline([]row{next}, r.left, r.top)[0]))
		return nil
	case r.firstRow == 0:
		r.firstRow = next.number
	}
	if r.tail = append(r.tail, next); len(r.tail) <= layout.TailRows {
		return nil
	}
	next, r.tail = r.tail[0], r.tail[1:]
	return r.add(next)
}
