// Package cite says where a source's row came from, for a message.
package cite

import (
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/sdk"
)

// Places keeps a source's citations. Its methods may be called from several goroutines.
type Places struct {
	mu        sync.Mutex
	citations []sdk.Citation
}

// Add takes a citation. Of two for one row, the later counts.
func (p *Places) Add(c sdk.Citation) {
	const most = 1 << 20
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.citations) - 1; last >= 0 {
		if before := p.citations[last]; before.Source == c.Source && before.Unit == c.Unit && c.Number-before.Number == c.Row-before.Row {
			return
		}
	}
	if len(p.citations) == most {
		p.citations = slices.Delete(p.citations, 0, most/2) // their rows have most likely passed
	}
	p.citations = append(p.citations, c)
}

// Of words the place of a row, which is counted from 0.
func (p *Places) Of(row int64) string {
	const longestSource = 200 // a query is the source of its rows
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range slices.Backward(p.citations) {
		if c.Row <= row && len(c.Source) <= longestSource {
			return fmt.Sprintf("%s, %s %d", c.Source, c.Unit, c.Number+row-c.Row)
		}
	}
	return fmt.Sprintf("row %d", row+1)
}
