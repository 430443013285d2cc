// Package crowd counts the nodes that run in this plugin process, so that many take little more memory than a few.
package crowd

import "sync/atomic"

// large is how many nodes keep the cores busy between them, so that more workers or larger buffers gain nothing.
const large = 8

var nodes atomic.Int32

// Join counts a node until leave is called.
func Join() (leave func()) {
	nodes.Add(1)
	return func() { nodes.Add(-1) }
}

// IsLarge reports whether a node should do without further workers.
func IsLarge() bool { return nodes.Load() >= large }

// Share is how large a batch or a buffer should be now: its usual size, or down to an eighth of that in a large crowd.
func Share(usualBytes int) int {
	const smallest = 8
	return max(usualBytes/min(max(2*int(nodes.Load())/large, 1), smallest), 1)
}
