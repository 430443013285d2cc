package csv

import "golang.org/x/sys/cpu"

// A text with many quotes defeats a branch for each. So eight bytes at a time are shuffled, by a table with an entry for
// each pattern of quotes among them.

var (
	// halvings are by that pattern, plus 256 if the bytes start within a pair. The assembly knows their layout.
	halvings [512]struct {
		shuffle [8]byte
		kept    uint64
	}
	doublings [256][16]byte

	shufflesQuotes = cpu.X86.HasSSSE3 && cpu.X86.HasPOPCNT
)

func init() {
	for pattern := range halvings {
		h, doubled := &halvings[pattern], doublings[pattern%256][:0]
		isWithin := pattern >= 256
		for at := range byte(8) {
			isQuote := pattern>>at&1 == 1
			if !isQuote || !isWithin {
				h.shuffle[h.kept], h.kept = at, h.kept+1
			}
			if doubled = append(doubled, at); isQuote {
				doubled, isWithin = append(doubled, at), !isWithin
			}
		}
	}
}

// halveQuotes does the start of [unescape], and says how far it has read and written.
func halveQuotes(content []byte) (from, to int) {
	if !shufflesQuotes {
		return 0, 0
	}
	return halveQuotesSSSE3(content)
}

//go:noescape
func halveQuotesSSSE3(content []byte) (from, to int)

// doubleQuotes writes the start of a text with its quotes doubled, and says how far it has read and written.
func doubleQuotes(out, text []byte) (from, to int) {
	if !shufflesQuotes {
		return 0, 0
	}
	return doubleQuotesSSSE3(out, text[:min(len(text), len(out)/2)])
}

//go:noescape
func doubleQuotesSSSE3(out, text []byte) (from, to int)
