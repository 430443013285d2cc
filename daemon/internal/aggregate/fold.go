package aggregate

import (
	"unsafe"

	"github.com/weft/weft/sdk/table"
)

// fold is an aggregate whose state for some rows follows from those of their first and their last part.
// The zero state is that of no rows.
type fold[S any] struct {
	Call
	leaves  func(args []*table.Column) (func(row int) S, error)
	combine func(earlier, later S) S
	column  func(states []S) (*table.Column, error)
	// addAll, if set, is a quicker way to combine each row with its group's state.
	addAll func(states []S, groups []int32, args []*table.Column)
}

func (f fold[S]) accumulator() accumulator { return &folding[S]{fold: f} }

func (f fold[S]) slider() slider { return &foldSlider[S]{fold: f} }

type folding[S any] struct {
	fold[S]
	states []S
}

func (f *folding[S]) add(groups []int32, count int, args []*table.Column) error {
	if f.states = grown(f.states, count); f.addAll != nil {
		f.addAll(f.states, groups, args)
		return nil
	}
	leaf, err := f.leaves(args)
	for row := 0; row < len(groups) && err == nil; row++ {
		f.states[groups[row]] = f.combine(f.states[groups[row]], leaf(row))
	}
	return err
}

func (f *folding[S]) results(start, end int) (*table.Column, error) {
	return f.column(grown(f.states, end)[start:end])
}

func (f *folding[S]) size() int { return cap(f.states) * int(unsafe.Sizeof(*new(S))) }

type foldSlider[S any] struct {
	fold[S]
	soFar S
	kept  carry
}

func (f *foldSlider[S]) next(c *chunk, args []*table.Column) (*table.Column, error) {
	places, args, earlier := f.kept.before(c, args)
	leaf, err := f.leaves(args)
	if err != nil {
		return nil, err
	}
	if f.Frame == Moving {
		f.kept.last(f.N-1, places, args)
		return f.column(moving(places, f.N, leaf, f.combine)[earlier:])
	}
	states := running(places, f.soFar, leaf, f.combine)
	f.soFar = states[len(states)-1]
	return f.column(states)
}

// running takes the state of the rows that the first one's group had before it.
func running[S any](places []int32, soFar S, leaf func(int) S, combine func(S, S) S) []S {
	states := make([]S, len(places))
	for row, place := range places {
		if place == 0 {
			soFar = leaf(row)
		} else {
			soFar = combine(soFar, leaf(row))
		}
		states[row] = soFar
	}
	return states
}

// moving cuts each group into blocks of the frame's width. A frame is then the end of one block and the start of the
// next, so it takes three combinations whatever its width, and nothing is ever subtracted.
func moving[S any](places []int32, width int, leaf func(int) S, combine func(S, S) S) []S {
	states, ends := make([]S, len(places)), make([]S, len(places))
	for row := len(places) - 1; row >= 0; row-- {
		if ends[row] = leaf(row); row+1 < len(places) && int(places[row+1])%width != 0 {
			ends[row] = combine(ends[row], ends[row+1])
		}
	}
	var start S
	for row, place := range places {
		within := int(place) % width
		if within == 0 {
			start = leaf(row)
		} else {
			start = combine(start, leaf(row))
		}
		if states[row] = start; int(place) >= width && within < width-1 && row >= width-1 {
			states[row] = combine(ends[row-width+1], start)
		}
	}
	return states
}

// carry is the rows that a slider keeps from one chunk for the next.
type carry struct {
	places []int32
	args   []*table.Column
}

// before puts them in front of a chunk's own rows, and says how many they are.
func (k *carry) before(c *chunk, args []*table.Column) (places []int32, _ []*table.Column, earlier int) {
	all := make([]*table.Column, len(args))
	for i, arg := range args {
		if all[i] = arg.Slice(0, c.n); len(k.places) > 0 {
			all[i] = table.ConcatColumns(arg.Type(), k.args[i], all[i])
		}
	}
	return append(k.places, c.places[:c.n]...), all, len(k.places)
}

// last keeps up to so many of the last group's last rows.
func (k *carry) last(n int, places []int32, args []*table.Column) {
	end := len(places)
	k.rows(end-min(n, end, int(places[end-1])+1), end, places, args)
}

func (k *carry) rows(start, end int, places []int32, args []*table.Column) {
	k.places, k.args = places[start:end:end], make([]*table.Column, len(args))
	for i, arg := range args {
		k.args[i] = arg.Slice(start, end)
	}
}
