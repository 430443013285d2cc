// Package tuning suits the collector and the system's scheduler to what a process of weft is for.
package tuning

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// pace says how far the heap may grow past what is live before it is collected: by a share, or by so many bytes if that is more.
type pace struct{ percent, leastBytes uint64 }

var (
	mu      sync.Mutex
	current = pace{100, 8 << 20}
)

// The libraries' tables alone would start a collection before main, in every process.
func init() {
	if os.Getenv("GOGC") == "" {
		afterCollection(struct{}{})
	}
}

// ForPlugin is for a bundled plugin that runs a user's code, and then ends. An interpreter holds little and makes much
// garbage, so it collects late.
func ForPlugin() { use(pace{300, 16 << 20}) }

// ForRun is for a process that runs the engine. Its heap is columns, which hold no pointers, so a collection costs the
// same however many there are. It may come early in a large heap, and should not come after every few batches in a small one.
func ForRun() { use(pace{25, 32 << 20}) }

// ForBundledNodes is for a plugin process that several nodes share. They use most of their memory again.
func ForBundledNodes() { use(pace{50, 12 << 20}) }

func use(p pace) {
	scheduleAsBatch()
	if os.Getenv("GOGC") == "" {
		mu.Lock()
		defer mu.Unlock()
		current = p
		p.apply()
	}
}

func afterCollection(struct{}) {
	mu.Lock()
	defer mu.Unlock()
	current.apply()
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

func (p pace) apply() {
	const smallestHeap = 4 << 20 // which the runtime also multiplies by the percentage
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(p.percent, 100*p.leastBytes/max(live[0].Value.Uint64(), smallestHeap))))
}
