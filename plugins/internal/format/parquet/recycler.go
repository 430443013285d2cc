package parquet

import (
	"math/bits"
	"sync"
)

// recycler gives the library the memory of earlier pages for later ones, which saves zeroing and collecting it.
type recycler struct{}

// freePages has a pool for each power of two that is worth keeping.
var freePages [25]sync.Pool

func (recycler) Allocate(size int) []byte {
	class := bits.Len(uint(max(size, 1) - 1))
	if class >= len(freePages) {
		return make([]byte, size)
	}
	if free, ok := freePages[class].Get().(*[]byte); ok {
		return (*free)[:size]
	}
	return make([]byte, size, 1<<class)
}

func (r recycler) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	grown := r.Allocate(size)
	copy(grown, old)
	r.Free(old)
	return grown
}

func (recycler) Free(page []byte) {
	if class := bits.Len(uint(cap(page))) - 1; class >= 0 && class < len(freePages) {
		freePages[class].Put(&page)
	}
}
