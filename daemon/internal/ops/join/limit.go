package join

import (
	"errors"
	"io"

	"github.com/weft/weft/daemon/internal/spill"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// pairCount holds a join to its outputRowLimit. Pairs are counted from the keys alone, before their rows are made.
type pairCount struct {
	limit      int64 // 0 for none
	pairs      int64
	multiplies bool // a left row has several matches
}

// add counts the matches of some probing rows. matchedBefore has, for a built left side, the keys that earlier rows matched.
func (c *pairCount) add(built *hashTable, probed keyed, found []int32, matchedBefore *keyMarks) error {
	for row, key := range found {
		if key < 0 {
			continue
		}
		matches := len(built.index.Rows(key))
		c.pairs += int64(matches)
		if built.side.name == leftSide {
			c.multiplies = matchedBefore.mark(key) || c.multiplies
		} else if matches > 1 {
			c.multiplies = true
		}
		if c.multiplies && c.pairs > c.limit {
			return c.failure(probed.keys, row)
		}
	}
	return nil
}

func (c *pairCount) failure(keys []*table.Column, row int) error {
	var sample keySamples
	sample.add(keys, row)
	failure := sdk.Failf("outputRowLimit", "keys repeat, so the join would give more than the outputRowLimit of %d rows, which it passes at the key %s; "+
		"add the missing part of the key or use distinct first, or else raise the limit, or set it to 0 for no limit", c.limit, &sample)
	failure.Fields = table.Record{{Name: "keys", Value: table.TextValue(sample.String())}, {Name: "limit", Value: table.IntValue(c.limit)}}
	return failure
}

// memoryPairCount is the count of a join whose build side is one hash table. A nil one counts nothing.
type memoryPairCount struct {
	pairCount
	built   *hashTable
	matched keyMarks
}

// newMemoryPairCount returns nil where the limit cannot apply.
func newMemoryPairCount(limit int64, built *hashTable) *memoryPairCount {
	c := &memoryPairCount{pairCount: pairCount{limit: limit}, built: built}
	switch {
	case limit == 0:
		return nil
	case built.side.name == leftSide:
		c.matched = make(keyMarks, built.index.Len())
	case built.hasUniqueKeys():
		return nil
	}
	return c
}

func (c *memoryPairCount) note(probed keyed, found []int32) error {
	if c == nil {
		return nil
	}
	return c.add(c.built, probed, found, &c.matched)
}

// lookAhead counts the probing side's held rows before the first row is written. It holds and counts further rows for
// as long as they multiply steeply and fit in memory; a join that only fans out a little is left to stream.
func (c *memoryPairCount) lookAhead(probe *side) error {
	const steep, firstBytes = 8, table.BatchBytes
	if c == nil {
		return nil
	}
	for _, k := range probe.held {
		if err := c.note(k, c.built.index.Find(k.keys...)); err != nil {
			return err
		}
	}
	for fits := true; fits && (probe.bytes < firstBytes || c.pairs > steep*probe.rows); {
		k, err := probe.read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fits = probe.hold(k)
		if err := c.note(k, c.built.index.Find(k.keys...)); err != nil {
			return err
		}
	}
	return nil
}

// pairBound is a number that a join's pairs cannot exceed: that of the pairs of rows whose keys' hashes end alike.
// It spares most joins on disk the reading that an exact count takes.
type pairBound struct {
	rows  [][2]uint32 // of each side, by the end of the hash
	pairs float64
}

func newPairBound() *pairBound { return &pairBound{rows: make([][2]uint32, 1<<19)} }

func (b *pairBound) add(side string, hashes []int32) {
	own := 0
	if side == rightSide {
		own = 1
	}
	for _, hash := range hashes {
		if hash >= 0 {
			rows := &b.rows[int(hash)&(len(b.rows)-1)]
			rows[own]++
			b.pairs += float64(rows[1-own])
		}
	}
}

// countPairs reads the shuffled sides once more, unless they are sure to be within the limit.
func (d *diskJoin) countPairs(limit int64) error {
	for _, s := range []shuffledSide{d.left, d.right} {
		if _, err := s.Part(0); err != nil { // which hashes the last of its rows
			return err
		}
	}
	if limit == 0 || d.bound.pairs <= float64(limit) {
		return nil
	}
	count := pairCount{limit: limit}
	for part := range spill.Parts {
		var matched []bool // for each of the left's rows, since a key's right rows may lie in several blocks
		if err := d.eachBlock(part, func(built *hashTable, _ bool) error {
			lefts, err := d.left.Part(part)
			if err != nil {
				return err
			}
			before := 0
			return table.Each(lefts, func(batch *table.Batch) error {
				k := d.left.keyed(batch)
				found := built.index.Find(k.keys...)
				matched = append(matched, make([]bool, max(0, before+batch.Len()-len(matched)))...)
				for row, key := range found {
					if key >= 0 {
						count.multiplies, matched[before+row] = count.multiplies || matched[before+row], true
					}
				}
				before += batch.Len()
				return count.add(built, k, found, nil)
			})
		}); err != nil {
			return err
		}
	}
	return nil
}
