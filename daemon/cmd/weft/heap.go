package main

// heapFloor is never touched, so it takes no memory, but the collector counts it as in use. A process that streams
// holds only a few batches, and would otherwise collect after every other one.
var heapFloor []byte

func raiseHeapFloor() { heapFloor = make([]byte, 12<<20) }
