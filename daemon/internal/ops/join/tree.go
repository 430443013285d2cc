package join

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/inorder"
)

// tree is a k-d tree over rows of one key, whose dimensions are the rows' shares of the floors of where and closest. Each node
// knows the least shares below it, so a search leaves out a node whose floor is too high. Node 1 is the root, and the
// children of node n are 2n and 2n+1.
type tree struct {
	*finder
	rows      []int32 // of the key, in order
	nextTwin  []int32 // for each place in rows, that of the next row which the condition cannot tell from it, or -1
	slots     []int32 // places in rows, leaf by leaf; -1 once a row and all its twins are taken
	points    []float64
	least     []float64
	isEmpty   []bool
	firstLeaf int
}

const leafRows = 8

func newTree(f *finder, rows []int32) *tree {
	t := &tree{finder: f, rows: rows}
	entries := t.firstTwins()
	t.firstLeaf = 1 << bits.Len(uint((len(entries)-1)/leafRows))
	t.slots, t.points = make([]int32, len(entries)), make([]float64, len(entries)*f.dimensions())
	t.least, t.isEmpty = make([]float64, 2*t.firstLeaf*f.dimensions()), make([]bool, 2*t.firstLeaf)
	t.build(entries, 1, 0)
	return t
}

type entry struct {
	share float64
	place int32
}

// firstTwins returns the rows that the tree holds. Where only the best match counts, one row stands for its twins.
func (t *tree) firstTwins() (entries []entry) {
	t.nextTwin, entries = slices.Repeat([]int32{-1}, len(t.rows)), make([]entry, 0, len(t.rows))
	latest := map[string]int32{}
	var cells []byte
	for place, row := range t.rows {
		if t.joinsTwins {
			cells = t.appendCells(cells[:0], row)
			before, isTwin := latest[string(cells)]
			if latest[string(cells)] = int32(place); isTwin {
				t.nextTwin[before] = int32(place)
				continue
			}
		}
		entries = append(entries, entry{place: int32(place)})
	}
	return entries
}

// span returns the slots below a node.
func (t *tree) span(node int) (start, end int) {
	level := bits.Len(uint(node)) - 1
	nth := node - 1<<level
	return nth * len(t.slots) >> level, (nth + 1) * len(t.slots) >> level
}

func (t *tree) build(entries []entry, node, dimension int) {
	const worthSharing = 1 << 16
	start, end := t.span(node)
	if node >= t.firstLeaf {
		for slot := start; slot < end; slot++ {
			t.put(slot, entries[slot].place)
		}
		t.sumUp(node)
		return
	}
	middle, _ := t.span(2*node + 1)
	// The dimensions take turns, but for those in which these rows are all alike.
	for range t.shares {
		shares, differ := t.shares[dimension%len(t.shares)], false
		for i := start; i < end; i++ {
			entries[i].share = shares[t.rows[entries[i].place]]
			differ = differ || entries[i].share != entries[start].share
		}
		if dimension++; differ {
			splitAt(entries[start:end], middle-start)
			break
		}
	}
	if end-start >= worthSharing {
		inorder.Each(2, func(child int) { t.build(entries, 2*node+child, dimension) })
	} else {
		t.build(entries, 2*node, dimension)
		t.build(entries, 2*node+1, dimension)
	}
	t.sumUp(node)
}

// splitAt moves the nth least entry to its place, with none greater before it and none less after it.
func splitAt(entries []entry, nth int) {
	for low, high, seed := 0, len(entries)-1, uint64(len(entries)); low < high; {
		seed = seed*6364136223846793005 + 1442695040888963407
		pivot, i, j := entries[low+int(seed>>33)%(high-low+1)].share, low, high
		for i <= j {
			for entries[i].share < pivot {
				i++
			}
			for entries[j].share > pivot {
				j--
			}
			if i <= j {
				entries[i], entries[j] = entries[j], entries[i]
				i, j = i+1, j-1
			}
		}
		if j < nth {
			low = i
		}
		if nth < i {
			high = j
		}
	}
}

func (t *tree) vector(all []float64, at int) []float64 {
	return all[at*t.dimensions() : (at+1)*t.dimensions()]
}

func (t *tree) put(slot int, place int32) {
	if t.slots[slot] = place; place < 0 {
		return
	}
	point := t.vector(t.points, slot)
	for d, shares := range t.shares {
		point[d] = shares[t.rows[place]]
	}
	if t.ranksByRow {
		point[len(t.shares)] = float64(t.rows[place])
	}
}

// sumUp sets a node's least shares from what is just below it.
func (t *tree) sumUp(node int) {
	least := t.vector(t.least, node)
	for d := range least {
		least[d] = math.Inf(1)
	}
	t.isEmpty[node] = true
	include := func(shares []float64) {
		t.isEmpty[node] = false
		for d, share := range shares {
			least[d] = min(least[d], share)
		}
	}
	for child := 2 * node; node < t.firstLeaf && child < 2*node+2; child++ {
		if !t.isEmpty[child] {
			include(t.vector(t.least, child))
		}
	}
	for slot, end := t.span(node); node >= t.firstLeaf && slot < end; slot++ {
		if t.slots[slot] >= 0 {
			include(t.vector(t.points, slot))
		}
	}
}

// dropTaken replaces the taken rows of a leaf by their twins.
func (t *tree) dropTaken(leaf int) {
	changed := false
	for slot, end := t.span(leaf); t.taken != nil && slot < end; slot++ {
		for t.slots[slot] >= 0 && t.taken[t.rows[t.slots[slot]]] {
			t.put(slot, t.nextTwin[t.slots[slot]])
			changed = true
		}
	}
	for node := leaf; changed && node > 0; node /= 2 {
		t.sumUp(node)
	}
}

// admits reports whether the floors of where leave room for a pair.
func (t *tree) admits(asker, shares []float64) bool {
	for d, share := range asker[:t.ofWhere] {
		if share+shares[d] > 0 {
			return false
		}
	}
	return true
}

// rank returns the highest of the floors of closest.
func (t *tree) rank(asker, shares []float64) float64 {
	floor := math.Inf(-1)
	for d := t.ofWhere; d < len(shares); d++ {
		floor = max(floor, asker[d]+shares[d])
	}
	return floor
}

// each visits the rows that may pass where, in any order, for as long as visit returns true.
func (t *tree) each(node int, asker []float64, visit func(row int32) bool) (goesOn bool) {
	switch {
	case t.isEmpty[node] || !t.admits(asker, t.vector(t.least, node)):
		return true
	case node < t.firstLeaf:
		return t.each(2*node, asker, visit) && t.each(2*node+1, asker, visit)
	}
	t.dropTaken(node)
	for slot, end := t.span(node); slot < end; slot++ {
		if t.slots[slot] >= 0 && t.admits(asker, t.vector(t.points, slot)) && !visit(t.rows[t.slots[slot]]) {
			return false
		}
	}
	return true
}

// eachByRank is [tree.each] from the lowest floor of closest up.
func (t *tree) eachByRank(asker []float64, queue *rankQueue, visit func(row int32, floor float64) bool) {
	offer := func(shares []float64, at int) {
		if t.admits(asker, shares) {
			queue.push(ranked{t.rank(asker, shares), at})
		}
	}
	for *queue = append((*queue)[:0], ranked{at: 1}); len(*queue) > 0; {
		switch next := queue.pop(); {
		case next.at <= 0:
			if !visit(int32(-next.at), next.floor) {
				return
			}
		case t.isEmpty[next.at]:
		case next.at < t.firstLeaf:
			offer(t.vector(t.least, 2*next.at), 2*next.at)
			offer(t.vector(t.least, 2*next.at+1), 2*next.at+1)
		default:
			t.dropTaken(next.at)
			for slot, end := t.span(next.at); slot < end; slot++ {
				if t.slots[slot] >= 0 {
					offer(t.vector(t.points, slot), -int(t.rows[t.slots[slot]]))
				}
			}
		}
	}
}

// ranked is a node, or a row as its negative.
type ranked struct {
	floor float64
	at    int
}

// rankQueue is a heap. container/heap would allocate for each entry.
type rankQueue []ranked

func (q *rankQueue) push(r ranked) {
	heap := append(*q, r)
	at := len(heap) - 1
	for ; at > 0 && r.floor < heap[(at-1)/2].floor; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at], *q = r, heap
}

func (q *rankQueue) pop() ranked {
	heap, size := *q, len(*q)-1
	first, last, at := heap[0], heap[size], 0
	for child := 1; child < size; at, child = child, 2*child+1 {
		if child+1 < size && heap[child+1].floor < heap[child].floor {
			child++
		}
		if heap[child].floor >= last.floor {
			break
		}
		heap[at] = heap[child]
	}
	heap[at], *q = last, heap[:size]
	return first
}
