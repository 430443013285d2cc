package main

import "runtime"

// heapFloor is never touched, so it takes no memory, but the collector counts it as in use. A process that streams
// holds only a few batches, and would otherwise collect after every other one.
var heapFloor []byte

// tuneHeapForRows is for a process that moves rows and then ends, unlike the daemon, which mostly waits.
func tuneHeapForRows() {
	heapFloor = make([]byte, 12<<20)
	runtime.KeepAlive(heapFloor)
}
