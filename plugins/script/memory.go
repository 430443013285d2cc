package script

import (
	"runtime"
	"runtime/metrics"

	"github.com/weft/weft/sdk"
)

const (
	// Recursion within goja itself, as in JSON.stringify of a very deep value, would end the process at 1 GB.
	maxStackBytes = 128 << 20
	// So far past its limit, a script is stopped without waiting for the collector.
	mostGarbage = 512 << 20
)

// memoryWatch measures the process, which runs one script and nothing else.
type memoryWatch struct {
	limit    sdk.ByteSize
	baseline uint64
	samples  []metrics.Sample
}

func newMemoryWatch(limit sdk.ByteSize) *memoryWatch {
	w := &memoryWatch{limit: limit, samples: []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/gc/heap/allocs:bytes"},
	}}
	metrics.Read(w.samples)
	w.baseline = w.samples[1].Value.Uint64()
	return w
}

// ceiling is where the collector works hard, so that garbage is not mistaken for use.
func (w *memoryWatch) ceiling() uint64 {
	const runtimeOverhead = 16 << 20
	return w.baseline + uint64(w.limit+w.limit/4) + runtimeOverhead
}

func (w *memoryWatch) check() *sdk.Failure {
	metrics.Read(w.samples)
	live, allocated, stacks := w.samples[0].Value.Uint64(), w.samples[1].Value.Uint64(), w.samples[2].Value.Uint64()
	switch {
	case stacks > maxStackBytes:
		return sdk.Failf(codeScript, tooDeep)
	case allocated > 2*w.ceiling()+mostGarbage:
		return w.exceeded()
	case (live > w.baseline+uint64(w.limit) || allocated > 2*w.ceiling()) && w.retained() > w.baseline+uint64(w.limit):
		return w.exceeded()
	}
	return nil
}

// retained is the least that the process can be holding. The collector counts all that is made while it runs as live,
// garbage too, so that is taken off.
func (w *memoryWatch) retained() uint64 {
	before := w.samples[3].Value.Uint64()
	runtime.GC()
	metrics.Read(w.samples)
	live := w.samples[0].Value.Uint64()
	return live - min(live, w.samples[3].Value.Uint64()-before)
}

func (w *memoryWatch) exceeded() *sdk.Failure {
	return sdk.Failf(codeMemoryLimit, "the script needs more than its memoryLimit of %s; hold fewer rows by defining row, or raise the limit", w.limit)
}
