package cell

import (
	"strconv"
	"sync"
)

var byDecimalMark = sync.OnceValue(func() map[byte][]*Spelling {
	return map[byte][]*Spelling{'.': numberSpellings("."), ',': numberSpellings(",")}
})

// NearestFloat reads a number or an amount with this decimal mark, whatever marks its thousands.
func NearestFloat(text string, decimalMark byte) (float64, bool) {
	for _, spelling := range byDecimalMark()[decimalMark] {
		if n, ok := spelling.readNumber(text); ok {
			value, err := strconv.ParseFloat(n.plain(), 64)
			return value, err == nil
		}
	}
	return 0, false
}
