//go:build linux

package main

import (
	"math/rand/v2"
	"time"
)

// The kinds of fault.
const (
	kill        = "kill"
	shortFreeze = "freeze within the lease"
	longFreeze  = "freeze past the lease"
)

type fault struct {
	kind        string
	at, length  time.Duration
	withPlugins bool
}

// plan returns each daemon's faults, in order. Of several daemons it always spares one, so that a worker is free.
func plan(seed uint64, daemons int, length time.Duration) [][]fault {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(random.Int64N(int64(most-least)))
	}
	faults, wellAt := make([][]fault, daemons), make([]time.Duration, daemons)
	var deck []string
	for at := 3 * time.Second; at < length; at += between(time.Second, 4*time.Second) {
		var well []int
		for d := range daemons {
			if wellAt[d] <= at {
				well = append(well, d)
			}
		}
		if len(well) < min(daemons, 2) {
			continue
		}
		if len(deck) == 0 { // dealing from a deck makes every kind come up
			deck = []string{kill, kill, kill, shortFreeze, shortFreeze, longFreeze}
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		next := fault{kind: deck[0], at: at, withPlugins: random.IntN(2) == 0}
		deck = deck[1:]
		switch next.kind {
		case kill:
			next.length = between(100*time.Millisecond, 2*time.Second)
		case shortFreeze:
			next.length = between(2*time.Second, 12*time.Second)
		case longFreeze:
			next.length = between(18*time.Second, 26*time.Second)
		}
		d := well[random.IntN(len(well))]
		faults[d], wellAt[d] = append(faults[d], next), at+next.length+2*time.Second
	}
	return faults
}
