package pluginhost

import (
	"strings"
	"sync"

	"github.com/weft/weft/internal/excerpt"
)

const outputKept, mostOutput = 2 << 10, 16 << 20

// outputTail keeps the end of a plugin's output. A Go crash puts its cause first and then pages of stacks,
// so those are left out.
type outputTail struct {
	mu       sync.Mutex
	tail     []byte
	inStacks bool
	total    int
	flooded  chan struct{} // closed once it has printed too much
}

func (o *outputTail) Write(output []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.total += len(output); o.total > mostOutput && !o.isFlooded() {
		close(o.flooded)
	}
	for line := range strings.Lines(string(output)) {
		if o.inStacks = o.inStacks || strings.HasPrefix(line, "runtime stack:"); o.inStacks {
			break
		}
		if strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(strings.TrimSpace(line), "]:") {
			o.inStacks = true
			break
		}
		o.tail = append(o.tail, line...)
	}
	if extra := len(o.tail) - outputKept; extra > 0 {
		o.tail = append([]byte(excerpt.Mark), o.tail[extra:]...) // by that mark the rest of a secret is recognised
	}
	return len(output), nil
}

func (o *outputTail) quote() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if tail := strings.TrimSpace(strings.ToValidUTF8(string(o.tail), "")); tail != "" {
		return "\nits last output was:\n" + tail
	}
	return ""
}

func (o *outputTail) isFlooded() bool {
	select {
	case <-o.flooded:
		return true
	default:
		return false
	}
}
