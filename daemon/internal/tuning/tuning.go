// Package tuning suits the collector and the system's scheduler to what a process of weft is for.
package tuning

import (
	"os"
	"runtime/debug"
)

// ForPlugin is for a bundled plugin that runs a user's code, and then ends. An interpreter holds little and makes much
// garbage, so it collects late.
func ForPlugin() {
	scheduleAsBatch()
	debug.SetGCPercent(300)
}

// ForRun is for a process that moves rows and then ends. Its heap is columns, which hold no pointers, so a
// collection costs little, and may come early.
func ForRun() {
	scheduleAsBatch()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}
