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

// ForRun is for a process that runs the engine. Every batch that it takes in is garbage soon after, so without a
// floor under its heap it would collect after each few.
func ForRun() { collectEarly(64 << 20) }

// ForBundledNodes is for a plugin process that several nodes share. They use most of their memory again.
func ForBundledNodes() { collectEarly(16 << 20) }

// floor is never touched, so it takes no memory. It only counts as live.
var floor []byte

// collectEarly suits a heap of columns, which hold no pointers, so that a collection costs the same whatever their size.
func collectEarly(floorBytes int) {
	scheduleAsBatch()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
		floor = make([]byte, floorBytes)
	}
}
