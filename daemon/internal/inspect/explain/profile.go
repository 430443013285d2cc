package explain

import (
	"cmp"
	"strings"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk/table"
)

// profiler looks at one column, a batch at a time.
type profiler struct {
	Profile
	typ         table.Type
	least, most table.Value
	hasEmpty    bool
	seen        *table.KeySet // nil once the values have outgrown memory
}

func (r *Run) profiles(rows *lineage.Table) []Profile {
	claim, profilers := r.budget.Claim(), make([]profiler, len(rows.Schema()))
	defer claim.Release()
	for i, field := range rows.Schema() {
		profilers[i] = profiler{Profile: Profile{Name: field.Name, Type: field.Type.String()}, typ: field.Type, seen: table.NewKeySet(field.Type)}
	}
	for _, batch := range rows.Batches() {
		size, largest := 0, &profiler{seen: table.NewKeySet()}
		for i := range profilers {
			p := &profilers[i]
			if p.add(batch.Column(i)); p.seen == nil {
				continue
			}
			if size += p.seen.Size(); p.seen.Size() > largest.seen.Size() {
				largest = p
			}
		}
		if !claim.Resize(2 * int64(size)) {
			largest.seen = nil
		}
	}
	profiles := make([]Profile, len(profilers))
	for i := range profilers {
		if p := &profilers[i]; p.seen != nil {
			p.Distinct, p.seen = p.seen.Len(), nil
		} else {
			p.Distinct = -1
		}
	}
	claim.Release()
	for i := range profilers {
		p := &profilers[i]
		if p.Distinct < 0 {
			p.Distinct = r.countOnDisk(rows, i)
		}
		if p.hasEmpty {
			p.Distinct++
		}
		p.Min, p.Max = display(p.least), display(p.most)
	}
	addHistograms(rows, profilers)
	for i, p := range profilers {
		profiles[i] = p.Profile
	}
	return profiles
}

func (p *profiler) add(cells *table.Column) {
	if p.seen != nil {
		p.seen.Add(cells)
	}
	hasRange := hasOrder(p.typ)
	for row := range cells.Len() {
		v := cells.Value(row)
		if v.IsNull() {
			p.Nulls++
			continue
		}
		p.hasEmpty = p.hasEmpty || (p.typ == table.JSON && v.Text() == `""`) || ((p.typ == table.Text || p.typ == table.Bytes) && v.Text() == "")
		if hasRange && (p.least.IsNull() || compare(v, p.least) < 0) {
			p.least = v
		}
		if hasRange && (p.most.IsNull() || compare(v, p.most) > 0) {
			p.most = v
		}
	}
	p.least, p.most = detached(p.least), detached(p.most)
}

// detached returns a value that does not keep its batch in memory.
func detached(v table.Value) table.Value {
	if v.Type() == table.Text {
		return table.TextValue(strings.Clone(v.Text()))
	}
	return v
}

func (r *Run) countOnDisk(rows *lineage.Table, column int) (distinct int) {
	field := rows.Schema()[column]
	hasher := table.NewKeySet(field.Type)
	values := spill.NewShuffle(r.scope.Ctx, r.budget, table.Schema{field}, func(batch *table.Batch) []int32 { return hasher.Hash(batch.Column(0)) })
	defer values.Close()
	for _, batch := range rows.Batches() {
		// A copy, so that the other columns do not wait in memory with it.
		cells := table.NewBuilder(field.Type, batch.Len())
		cells.AppendColumn(batch.Column(column).WithStyles(nil))
		lineage.Must(0, values.Write(table.NewBatch(table.Schema{field}, []*table.Column{cells.Finish()}, batch.Len())))
	}
	lineage.Must(0, values.Each(func(part table.Reader) error {
		seen := table.NewKeySet(field.Type)
		defer func() { distinct += seen.Len() }()
		return table.Each(part, func(batch *table.Batch) error {
			seen.Add(batch.Column(0))
			return nil
		})
	}))
	return distinct
}

func compare(a, b table.Value) int {
	switch typ := a.Type(); {
	case typ == table.Int, typ.IsTime():
		return cmp.Compare(a.Int(), b.Int())
	case typ == table.Decimal:
		return a.Decimal().Compare(b.Decimal())
	case typ == table.Float:
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Compare(a.String(), b.String())
}
