package csv

import "github.com/weft/weft/plugins/internal/input"

// jump is a row that does not start on the line after its predecessor's first. Both count from the chunk's start.
type jump struct{ row, line int64 }

// findJumps also counts the chunk's line ends. Call it before [chunk.column], which rewrites quoted text.
func (ch *chunk) findJumps() (jumps []jump, lineEnds int64) {
	if lineEnds = input.CountLineEnds(ch.text); lineEnds == int64(len(ch.rows)) {
		return []jump{{}}, lineEnds
	}
	var from int32
	var line int64
	for row, first := range ch.rows {
		start := ch.bounds[first] + 1
		passed := input.CountLineEnds(ch.text[from:start])
		from, line = start, line+passed
		if row == 0 || passed != 1 {
			jumps = append(jumps, jump{int64(row), line})
		}
	}
	return jumps, lineEnds
}
