package explain

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

const bars, mostCountedValues, longestCountedValue = 12, 1000, 60

func position(v table.Value) float64 {
	if v.Type().IsTime() {
		return float64(v.Int())
	}
	return v.Float()
}

// addHistograms counts numbers and times in equal steps from the least to the greatest, and other values one by one.
func addHistograms(rows *lineage.Table, profilers []profiler) {
	counts := make([]map[string]int, len(profilers))
	for i := range profilers {
		if p := &profilers[i]; !p.least.IsNull() && (p.typ.IsNumber() || p.typ.IsTime()) {
			p.Histogram = make([]int, bars)
		} else if !p.least.IsNull() && p.Distinct <= mostCountedValues {
			counts[i] = map[string]int{}
		}
	}
	for _, batch := range rows.Batches() {
		for i, cells := range batch.Columns() {
			if profilers[i].Histogram != nil {
				profilers[i].countSteps(cells)
			}
			for row := 0; counts[i] != nil && row < cells.Len(); row++ {
				if !cells.IsNull(row) {
					counts[i][strings.Clone(excerpt.Cut(cells.Value(row).String(), longestCountedValue))]++
				}
			}
		}
	}
	for i, count := range counts {
		values := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) })
		for _, value := range values[:min(len(values), bars)] {
			profilers[i].Commonest, profilers[i].Histogram = append(profilers[i].Commonest, value), append(profilers[i].Histogram, count[value])
		}
	}
}

func (p *profiler) countSteps(cells *table.Column) {
	least, most := position(p.least), position(p.most)
	for row := range cells.Len() {
		if cells.IsNull(row) {
			continue
		}
		share := (position(cells.Value(row))/2 - least/2) / (most/2 - least/2) // in halves, which cannot overflow
		if math.IsNaN(share) {
			share = 0
		}
		p.Histogram[max(0, min(bars-1, int(share*bars)))]++
	}
}
