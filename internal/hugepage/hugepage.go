// Package hugepage makes slices that will be read at random. With small pages, most such reads would wait for the
// processor to look their page up.
package hugepage

import "unsafe"

const (
	size = 2 << 20
	// Below this, zeroing whole pages was measured to cost what they save.
	leastBytes = 8 * size
)

// Make is make for values that hold no pointers.
func Make[T any](length, capacity int) []T {
	values := make([]T, length, capacity)
	if bytes := capacity * int(unsafe.Sizeof(*new(T))); bytes >= leastBytes {
		all := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), bytes)
		all = all[-uintptr(unsafe.Pointer(&all[0]))%size:]
		advise(all[:len(all)/size*size])
	}
	return values
}
